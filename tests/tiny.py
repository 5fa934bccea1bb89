"""Tiny random encoders and made-up corpora."""

import json
import random
import string
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from differsum import SAMPLE_ARTICLE, DifferSumConfig, DifferSumModel, DifferSumProcessor
from differsum_core.choosing import selection as selecting
from differsum_core.choosing.options import Options
from differsum_core.choosing.scores import ReferenceForecast, ScoredDocument
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams, stems
from train_accelerate import parse_options, train

ARTICLE = Path(SAMPLE_ARTICLE).read_text()
FAMILIES = ["albert", "bert", "roberta", "modernbert"]
WORDS = "river bridge market doctor garden window engine forest letter island storm winter horse paper".split()


def tiny_tokenizer(family):
    specials = ["<pad>", "[UNK]", "[CLS]", "[SEP]"]
    letters = [*string.ascii_lowercase, *string.digits]
    if family == "albert":
        pieces = [*specials, "▁", *letters, *string.punctuation, *(f"▁{word}" for word in WORDS)]
        backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
    elif family == "bert":
        pieces = [*specials, *letters, *string.punctuation, *WORDS, *(f"##{letter}" for letter in letters)]
        backend = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]"))
        backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    else:
        pieces = [*specials, *sorted(pre_tokenizers.ByteLevel.alphabet())]
        backend = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, []))
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.enable_truncation(8)  # as real tokenizer files may
    names = dict(zip(["pad_token", "unk_token", "cls_token", "sep_token"], specials, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=backend, **names)


def tiny_encoder(family):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer(family)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    ids = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), max_position_embeddings=136, **sizes, **ids)
    return AutoModel.from_config(config), tokenizer


def tiny_model(family="bert", **settings):
    encoder, tokenizer = tiny_encoder(family)
    model = DifferSumModel(
        DifferSumConfig(
            encoder.config,
            **{"window_size": 48, "coverage_hidden_size": 8, "layout_gist": True, "search_layers": 1, **settings},
        )
    )
    with torch.no_grad():  # a new model's last layers are zero, which would hide faults before them
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model.eval(), DifferSumProcessor(tokenizer, model.config)


def scored(sentences, reference, logits=None):
    """A document whose forecast is the reference itself."""
    ngrams = Ngrams.of(sentences)
    unigrams, bigrams = ngrams.counts_in(stems(reference))
    forecast = ReferenceForecast(1.0 * (unigrams[:, None] > np.arange(4)), 1.0 * (bigrams > 0), len(stems(reference)))
    logits = -0.01 * np.arange(len(sentences)) if logits is None else np.array(logits)
    return ScoredDocument(Document.of({"sentences": sentences}), ngrams, logits, forecast)


def select(document, length, selection, config):
    options = Options.settle(vars(length) | {"selection": selection}, {"count_tokens": len}, config)
    return selecting.select(document, options, config)


def made_up_rows(count, seed=0):
    """The reference is the one sentence that says "storm", so there is something to learn."""
    chance = random.Random(seed)
    rows = []
    for _ in range(count):
        words = [chance.sample([word for word in WORDS if word != "storm"], 4) for _ in range(chance.randint(3, 7))]
        key = chance.randrange(len(words))
        words[key][1] = "storm"
        sentences = [" ".join(sentence).capitalize() + "." for sentence in words]
        rows.append({"article": " ".join(sentences), "highlights": sentences[key]})
    return rows


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_corpus(path, count, seed=0):
    return write_rows(path, made_up_rows(count, seed))


def run_trainer(*flags):
    train(parse_options(list(map(str, flags))))


def texts(result):
    return [sentence["text"] for sentence in result["sentences"]]
