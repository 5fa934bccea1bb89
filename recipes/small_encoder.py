"""Makes the sentence encoder that the fast checkpoint starts from: one narrow layer that imitates two larger models.

    python recipes/small_encoder.py CORPORA runs/small_encoder

CORPORA holds the folders that model_card.md describes. Only their training splits are read.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from bundled_data import sentences_of
from fast_data import LANGUAGES
from small_vocabulary import SPECIAL_TOKENS, WORD_START, small_tokenizer
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm
from transformers import BertConfig, BertModel, get_scheduler, set_seed

from differsum.columns import Columns
from differsum.corpora import load_corpus, sample_rows
from differsum.training.sentence_teacher import embed, mean_states
from differsum_core.text.language import language_of

# The first is the better at matching a question to its answer, so the second is mapped onto it.
ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VOCABULARY, WIDTH = 100_000, 128
# The most documents that each corpus gives, and the most sentences from each document.
CORPORA = {
    "real_documents": (700, 70),
    "cnndm": (9000, 4),
    "breadth/wikipedia": (540, 45),
    "breadth/reddit_tldr": (1100, 6),
    "breadth/sosum": (1200, 3),
    "breadth/squality_plot": (50, 60),
    "query/selqa": (1900, 5),
    "qmsum": (160, 20),
    **dict.fromkeys(("elife", "scisummnet", "breadth/beige_book"), (600, 8)),
    **dict.fromkeys(("breadth/peps", "breadth/eips", "breadth/rust_rfcs"), (460, 10)),
    **{f"languages/{language}": (1000, 5) for language in LANGUAGES},
}
SHORTEST, LONGEST = 15, 220  # characters
MAPPED = 6000  # English sentences, and as many words, that both teachers read
EPOCHS, BATCH, LAYER_RATE, WORD_RATE = 4, 256, 2e-3, 4e-3


def draw_sentences(corpora: Path) -> dict[str, list[str]]:
    """Sentences by language."""
    random, drawn = np.random.default_rng(0), {language: [] for language in ("en", *LANGUAGES)}  # type: ignore[var-annotated]
    for name, (documents, each) in CORPORA.items():
        for row in sample_rows(load_corpus(str(corpora / name), None, [])["train"], documents):
            if "file" in row:
                sentences = Columns("", "", file_column="file").document_in(row, name).sentences
            else:
                sentences = sentences_of(row["article"])
            language = Path(name).name if name.startswith("languages/") else language_of(" ".join(sentences))
            usable = [" ".join(text.split())[:LONGEST] for text in sentences if len(text) >= SHORTEST]
            drawn.get(language, []).extend(usable[place] for place in random.permutation(len(usable))[:each])
    return {language: sorted(set(sentences)) for language, sentences in drawn.items()}


def teach(english: Sequence[str], others: Sequence[str], shared: Sequence[int]) -> Tensor:
    """Embeddings of `english` and then `others`, in the English teacher's space. Both teachers read the `shared`."""
    with torch.autocast("cpu", torch.bfloat16):
        targets = embed(english, ENGLISH_TEACHER)
        sources = embed([english[place] for place in shared] + list(others), MULTILINGUAL_TEACHER)
    known, unknown = F.pad(sources, (0, 1), value=1.0).split([len(shared), len(others)])
    mapping = torch.linalg.solve(known.T @ known + torch.eye(known.shape[1]), known.T @ targets[list(shared)])
    return torch.cat([targets, F.normalize(unknown @ mapping)])


def narrowed(embeddings: Tensor, typical: Tensor) -> Tensor:
    """On the axes along which the `typical` ones differ most."""
    centre = typical.mean(0)
    return F.normalize((embeddings - centre) @ torch.linalg.eigh(typical.T.cov()).eigenvectors[:, -WIDTH:])


def new_encoder(word_embeddings: Tensor) -> BertModel:
    """It starts as the mean of its words."""
    shape = {"hidden_size": WIDTH, "intermediate_size": 2 * WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    encoder = BertModel(BertConfig(vocab_size=VOCABULARY, max_position_embeddings=128, **shape, **no_dropout))  # type: ignore[arg-type]
    with torch.no_grad():
        encoder.embeddings.word_embeddings.weight[len(SPECIAL_TOKENS) :] = word_embeddings
        encoder.embeddings.position_embeddings.weight.mul_(0.2)
        encoder.embeddings.token_type_embeddings.weight.zero_()
    return encoder


def imitate(encoder: BertModel, tokenizer: Any, texts: Sequence[str], targets: Tensor) -> None:
    ids = tokenizer(list(texts), truncation=True, max_length=encoder.config.max_position_embeddings)["input_ids"]
    lengths, words = torch.tensor(list(map(len, ids))), encoder.embeddings.word_embeddings.weight
    layers = [weight for weight in encoder.parameters() if weight is not words]
    groups = [{"params": layers, "lr": LAYER_RATE}, {"params": [words], "lr": WORD_RATE}]
    # Without a large epsilon, Adam would give a word that is seen once a step that erases where it began.
    optimizer = torch.optim.Adam(groups, eps=2e-5, fused=True)
    steps = EPOCHS * -(-len(ids) // BATCH)
    schedule = get_scheduler("linear", optimizer, steps // 30, steps)
    for _ in range(EPOCHS):
        batches = (lengths + 3 * torch.rand(len(ids))).argsort().split(BATCH)  # of like length, so little is padding
        losses = []
        for batch in tqdm([batches[place] for place in torch.randperm(len(batches))], "Imitating", mininterval=10):
            inputs = tokenizer.pad({"input_ids": [ids[place] for place in batch.tolist()]}, return_tensors="pt")
            loss = 1 - (mean_states(encoder, inputs) * targets[batch]).sum(1).mean()
            loss.backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        print(f"Mean cosine to the teachers: {1 - np.mean(losses):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    set_seed(0)

    sentences = draw_sentences(args.corpora)
    print({language: len(own) for language, own in sentences.items()})
    tokenizer = small_tokenizer(MULTILINGUAL_TEACHER, sentences, VOCABULARY)
    vocabulary = tokenizer.get_vocab()
    pieces = [
        piece.lstrip(WORD_START) for piece in sorted(vocabulary, key=vocabulary.__getitem__)[len(SPECIAL_TOKENS) :]
    ]
    english_words = sorted(
        {piece for piece in pieces if piece.isascii()} & set(" ".join(sentences["en"]).lower().split())
    )
    english = sentences["en"] + english_words
    others = [text for language in LANGUAGES for text in sentences[language]] + sorted(set(pieces) - set(english_words))
    shared = [*torch.randperm(len(sentences["en"]))[:MAPPED], *(-1 - torch.randperm(len(english_words))[:MAPPED])]

    texts, embeddings = english + others, teach(english, others, list(map(int, shared)))
    targets = narrowed(embeddings, embeddings[: len(sentences["en"])])
    places = {text: place for place, text in enumerate(texts)}
    word_embeddings = targets[[places[piece] for piece in pieces]]
    encoder = new_encoder(F.normalize(word_embeddings - word_embeddings.mean(0)))
    imitate(encoder, tokenizer, texts, targets)
    encoder.save_pretrained(args.output)
    tokenizer.save_pretrained(args.output)


if __name__ == "__main__":
    main()
