"""Other summarizers, each as a function from articles to summaries."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from differsum.lexrank import lexrank
from differsum_core.text.document import Document

Summarizer = Callable[[Sequence[str]], list[Any]]


def lead_3(articles: Sequence[str]) -> list[list[str]]:
    return [Document.of(article).sentences[:3] for article in articles]


def lexrank_3(articles: Sequence[str]) -> list[list[str]]:
    return [lexrank(Document.of(article).sentences, 3) for article in articles]


def bert_base_pass() -> Summarizer:
    """Not a summarizer: one bare fp32 pass over 512 tokens an article, which is most of BertSumExt's cost."""
    model = AutoModel.from_pretrained("google-bert/bert-base-uncased", dtype=torch.float32).eval()
    ids = torch.randint(1000, 20000, (1, 512))
    return torch.inference_mode()(lambda articles: [model(ids).last_hidden_state.shape for _ in articles])


def bart_large_cnn() -> Summarizer:
    """With its own generation settings. It reads only an article's first 1,024 tokens."""
    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-large-cnn")
    model = AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-large-cnn", dtype=torch.float32).eval()

    def summarize(article: str) -> Any:
        inputs = tokenizer(article, truncation=True, max_length=1024, return_tensors="pt")
        return tokenizer.decode(model.generate(**inputs)[0], skip_special_tokens=True)

    return lambda articles: list(map(summarize, articles))
