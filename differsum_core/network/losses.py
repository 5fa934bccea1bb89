"""The training losses, each as one value a document."""

import torch
from torch import Tensor
from torch.nn import functional as F

from differsum_core.network.packing import group_log_softmax, group_mean, group_sum, run_numbers

COUNT_LEVELS = 4  # the coverage head asks whether a word is in the reference at least 1, 2, 3 and 4 times


def sentence_loss(logits: Tensor, labels: Tensor, document_lengths: Tensor, class_weighted: bool) -> Tensor:
    """Eq. 12, with its missing minus sign, for each document. `logits` is `(K, sentences)`."""
    documents, count = run_numbers(document_lengths), len(document_lengths)
    weight = None
    if class_weighted:
        positives = group_sum(labels > 0.9, documents, count)  # of soft labels, the first round only
        weight = ((document_lengths - positives).clamp(min=1) / positives.clamp(min=1))[documents]
    losses = F.binary_cross_entropy_with_logits(logits, labels.expand_as(logits), pos_weight=weight, reduction="none")
    return group_mean(losses.sum(0), documents, count)


def unigram_loss(logits: Tensor, in_reference: Tensor, word_unigrams: Tensor, document_unigrams: Tensor) -> Tensor:
    """`logits` is `(unigrams, COUNT_LEVELS)`, and `in_reference` counts each unigram in the reference."""
    levels = torch.arange(COUNT_LEVELS, device=logits.device)
    losses = F.binary_cross_entropy_with_logits(logits, (in_reference[:, None] > levels).float(), reduction="none")
    # No summary can hold a word more often than its document does.
    reachable = torch.bincount(word_unigrams, minlength=len(logits))[:, None] > levels
    return group_mean((losses * reachable).sum(1), run_numbers(document_unigrams), len(document_unigrams))


def bigram_loss(logits: Tensor, in_reference: Tensor, document_bigrams: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, (in_reference > 0).float(), reduction="none")
    return group_mean(losses, run_numbers(document_bigrams), len(document_bigrams))


def length_loss(log_lengths: Tensor, reference_lengths: Tensor) -> Tensor:
    return (log_lengths - reference_lengths.clamp(min=1).log()) ** 2


def ranking_loss(logits: Tensor, labels: Tensor, document_lengths: Tensor) -> Tensor:
    """Sentences compete within their document, so a long one teaches as much as a short one."""
    documents, count = run_numbers(document_lengths), len(document_lengths)
    shares = labels**2 / group_sum(labels**2, documents, count).clamp(min=1e-6)[documents]
    return -group_sum(shares * group_log_softmax(logits, documents, count), documents, count)


def gist_loss(logits: Tensor, is_gist: Tensor, document_lengths: Tensor) -> Tensor:
    """Any one of the sentences that state the gist will do. A document with none has no loss."""
    documents, count = run_numbers(document_lengths), len(document_lengths)
    found = group_sum(group_log_softmax(logits, documents, count).exp() * is_gist, documents, count)
    return -(found + 1e-6).log() * (group_sum(is_gist, documents, count) > 0)


def embedding_loss(embeddings: Tensor, taught: Tensor, teacher: Tensor | None, document_lengths: Tensor) -> Tensor:
    """How far the `taught` sentences' embeddings are from the teacher's."""
    if teacher is None:  # zero, but with a gradient, which data-parallel training waits for
        taught, teacher = document_lengths[:0], embeddings[:0]
    distances = 1 - (embeddings[taught] * teacher).sum(1)
    return group_mean(distances, run_numbers(document_lengths)[taught], len(document_lengths))


def answer_loss(logits: Tensor, labels: Tensor, query_lengths: Tensor) -> Tensor:
    """For each query. The sum over sentences makes the chances true ones, and a query with no answer has only that."""
    queries, count = run_numbers(query_lengths), len(query_lengths)
    summed = group_sum(F.binary_cross_entropy_with_logits(logits, labels, reduction="none"), queries, count)
    return summed / group_sum(labels, queries, count).clamp(min=1) + ranking_loss(logits, labels, query_lengths)
