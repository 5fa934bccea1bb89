import itertools
import json
import pickle
import sqlite3
from contextlib import closing

import datasets
import pandas
import pytest
import torch
from tiny import ARTICLE, texts, tiny_model
from transformers import AutoModel, AutoProcessor, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from differsum import DifferSumPipeline
from differsum_core.network.precision import has_fast_int8
from differsum_core.text.document import MAX_CHARACTERS

DOCUMENTS = ["A storm came.", "", "A horse ran."]
TABLE = datasets.Dataset.from_dict({"text": DOCUMENTS})
needs_int8 = pytest.mark.skipif(not has_fast_int8(), reason="int8 needs an x86 CPU with AVX2")


def scores(summarize, document=ARTICLE, **options):
    (result,) = summarize(document, return_all_sentences=True, **options)
    return [sentence["score"] for sentence in result["all_sentences"]]


def own_pipeline(family="bert", **settings):
    model, processor = tiny_model(family, **settings)
    return pipeline("extractive-summarization", model=model.train(), tokenizer=processor.tokenizer, device="cpu")


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        iter,
        pandas.Series,
        lambda _: TABLE,
        lambda _: TABLE["text"],
        lambda _: KeyDataset(TABLE, "text"),
        lambda _: TABLE.to_iterable_dataset()["text"],
    ],
)
def test_any_collection_works(summarize, make):
    assert [result["summary_text"] for result in summarize(make(DOCUMENTS))] == DOCUMENTS


def test_nothing_and_blanks(summarize):
    assert summarize([]) == []
    assert summarize([" ", {"sentences": []}]) == [{"summary_text": "", "sentences": []}] * 2


@pytest.mark.parametrize("text", ["A storm came.", ""])
@pytest.mark.parametrize("num_workers", [0, 1])
def test_an_endless_generator_streams(summarize, text, num_workers):
    taken = itertools.count()
    results = summarize((text for _ in taken), num_workers=num_workers)
    assert [result["summary_text"] for result in itertools.islice(results, 100)] == [text] * 100
    assert next(taken) < 250


@pytest.mark.parametrize("num_workers", [0, 1])
def test_a_stream_delivers_what_came_before_a_bad_item(summarize, num_workers):
    results = summarize(iter(["A storm came.", None]), num_workers=num_workers)
    assert next(results)["summary_text"] == "A storm came."
    with pytest.raises(TypeError, match="Document 1 must be a string"):
        next(results)


def test_batch_size_is_honoured():
    summarize, sizes = own_pipeline(), []
    summarize.model.register_forward_hook(lambda model, inputs, output: sizes.append(len(output.logits)))
    summarize(["A storm came."] * 5, batch_size=2)
    summarize(["A storm came."] * 5)
    assert sizes == [2, 2, 1, 5]


def test_device_is_honoured(checkpoint):
    assert pipeline("extractive-summarization", model=str(checkpoint), device="meta").model.device.type == "meta"


def test_a_calls_length_replaces_the_constructors(checkpoint):
    summarize = pipeline("extractive-summarization", model=str(checkpoint), num_sentences=5)
    assert len(texts(summarize(ARTICLE)[0])) == 5
    assert len(texts(summarize("One. Two. Three. Four.", ratio=0.5)[0])) == 2


def test_the_installed_code_serves_a_saved_folder(checkpoint):
    assert type(pipeline(model=str(checkpoint))) is DifferSumPipeline
    assert str(checkpoint.parent) not in (checkpoint / "config.json").read_text()
    assert "extractive-summarization" in json.loads((checkpoint / "config.json").read_text())["custom_pipelines"]


def test_the_model_and_processor_give_the_pipelines_scores(checkpoint, summarize):
    logits = AutoModel.from_pretrained(checkpoint)(**AutoProcessor.from_pretrained(checkpoint)([ARTICLE])).logits
    assert logits[0].sigmoid().tolist() == pytest.approx(scores(summarize), abs=1e-5)


def test_dropout_is_off():
    summarize = own_pipeline()
    assert scores(summarize) == scores(summarize)


def test_datasets_map_writes_each_summary_beside_its_row(summarize):
    def add_summaries(batch):
        return {"summary": [result["summary_text"] for result in summarize(batch["text"])]}

    assert list(TABLE.map(add_summaries, batched=True, batch_size=2)["summary"]) == DOCUMENTS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_length": 50}, "num_sentences, max_words, max_tokens or ratio"),
        ({"do_sample": False}, "generate text"),
        ({"truncation": True}, "whole document"),
        ({"sentences": 3}, "Use num_sentences"),
        ({"num_sentences": 2, "max_words": 9}, "num_sentences and max_words conflict"),
        ({"num_sentences": 0}, "at least 1"),
        ({"num_sentences": True}, "whole number"),
        ({"max_words": 2.5}, "whole number"),
        ({"ratio": 20}, "up to 1"),
        ({"ratio": float("nan")}, "up to 1"),
        ({"selection": "best"}, "coverage"),
        ({"precision": "int4"}, "int8"),
        ({"batch_size": 0}, "at least 1"),
    ],
)
def test_a_wrong_option_says_what_to_use(summarize, options, message):
    with pytest.raises(ValueError, match=message):
        summarize(iter([]), **options)


def test_a_wrong_option_is_refused_by_the_constructor_too(checkpoint):
    with pytest.raises(ValueError, match="num_sentences, max_words, max_tokens or ratio"):
        pipeline("extractive-summarization", model=str(checkpoint), max_new_tokens=9)


@pytest.mark.parametrize(
    "inputs",
    [
        None,
        b"text",
        {"body": "a"},
        {"sentences": "a"},
        {"sentences": [1]},
        [["a", "b"]],
        {"a"},
        TABLE.rename_column("text", "body"),
        TABLE.to_pandas(),
    ],
)
def test_a_wrong_input_is_refused(summarize, inputs):
    with pytest.raises(TypeError, match="must be a|must have one|Give "):
        summarize(inputs)


def test_a_document_past_the_limit_is_refused_before_any_work(monkeypatch):
    summarize = own_pipeline()
    monkeypatch.setattr("differsum_core.summarizing.encode_jobs", pytest.fail)
    with pytest.raises(ValueError, match="Document 1 has 5,000,001 characters"):
        summarize(["Fine.", "a" * (MAX_CHARACTERS + 1)])


def test_a_model_without_a_coverage_head_blocks_trigrams():
    summarize = own_pipeline(coverage_head=False)
    assert texts(summarize(ARTICLE)[0]) == texts(summarize(ARTICLE, selection="trigram", num_sentences=3)[0])
    with pytest.raises(ValueError, match="no coverage head"):
        summarize(ARTICLE, selection="coverage")


@needs_int8
@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_int8_is_close_to_fp32_and_leaves_the_model_alone(family):
    summarize = own_pipeline(family, int8_on_cpu=True)
    exact, rounded = scores(summarize, precision="fp32"), scores(summarize)
    assert rounded != exact
    assert rounded == pytest.approx(exact, abs=0.01)
    assert scores(summarize, precision="fp32") == exact


@needs_int8
def test_int8_follows_changed_weights_and_survives_pickling():
    summarize = own_pipeline(int8_on_cpu=True)
    before = scores(summarize)
    with torch.no_grad():
        summarize.model.encoder.encoder.layer[0].output.dense.weight.mul_(-5)
    assert scores(summarize) == scores(pickle.loads(pickle.dumps(summarize))) != before


@needs_int8
def test_int8_notices_one_weight_written_behind_autograds_back():
    summarize = own_pipeline(int8_on_cpu=True)
    before = scores(summarize)
    summarize.model.encoder.encoder.layer[0].output.dense.weight.data[3, 7] += 9
    assert scores(summarize) == scores(pickle.loads(pickle.dumps(summarize))) != before


def test_without_the_private_int8_operators_the_default_is_fp32(monkeypatch):
    monkeypatch.setattr(torch.ops, "onednn", object(), raising=False)
    monkeypatch.setattr("differsum_core.network.precision.has_fast_int8", has_fast_int8.__wrapped__)
    summarize = own_pipeline(int8_on_cpu=True)
    assert scores(summarize) == scores(summarize, precision="fp32")


@pytest.mark.parametrize("document", [ARTICLE, ""], ids=["article", "blank"])
def test_the_three_steps_work_in_turn(checkpoint, document):
    summarize = pipeline("extractive-summarization", model=str(checkpoint), num_sentences=2)
    scored = summarize.forward(summarize.preprocess(document))
    assert [summarize.postprocess(scored)] == summarize(document)
    assert [summarize.postprocess(scored, max_words=9)] == summarize(document, max_words=9)


def test_progress_counts_every_token(summarize):
    read = []
    summarize(ARTICLE * 3, progress=read.append)
    assert len(read) > 1 and sum(read) == len(summarize.preprocess(ARTICLE * 3).document.arrays["input_ids"])


def test_a_database_cursor_is_read_in_the_callers_thread(summarize):
    with closing(sqlite3.connect(":memory:")) as database:
        rows = database.execute("values ('A storm came.'), (''), ('A horse ran.')")
        results = summarize((text for (text,) in rows), num_workers=1, batch_size=1)
        assert [result["summary_text"] for result in results] == DOCUMENTS


def test_device_is_honoured_under_a_process_group(checkpoint):
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    try:
        summarize = pipeline("extractive-summarization", model=str(checkpoint), device="meta")
    finally:
        torch.distributed.destroy_process_group()
    assert summarize.device.type == summarize.model.device.type == "meta"
