"""Checkpoints that releases saved, which every later release must open whole and read the same way.

Each folder is a tiny model from that release's trainer, less its code. `expected.json` has a text and what that
release made of it. Never write one again: a new format gets a new folder, and the old ones a migration.
"""

import json
from pathlib import Path

import pytest
import torch
from tiny import run_trainer
from transformers import AutoModel, AutoProcessor, pipeline

from configuration_differsum import FORMAT_VERSION

FOLDERS = [Path(__file__).parent / "released_formats" / str(version) for version in range(1, FORMAT_VERSION + 1)]
each_format = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@each_format
def test_it_opens_whole_and_gives_the_same_output(folder):
    expected = json.loads((folder / "expected.json").read_bytes())
    model, report = AutoModel.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    # A change to windows, stems or features moves these, and would alter every saved model.
    document = {"sentences": expected.pop("sentences")}
    for query, logits in expected.pop("query_logits", {}).items():
        (result,) = pipeline("extractive-summarization", model=str(folder))(
            document, query=query, return_all_sentences=True
        )
        scores = torch.tensor([sentence["score"] for sentence in result["all_sentences"]])
        torch.testing.assert_close(scores.logit(), torch.tensor(logits), atol=1e-3, rtol=0)
    output = model(**AutoProcessor.from_pretrained(folder)(document))
    for name, values in expected.items():
        torch.testing.assert_close(output[name].flatten(), torch.tensor(values), atol=1e-3, rtol=0)


@each_format
def test_it_can_be_fine_tuned(folder, flags, tmp_path):
    run_trainer(*flags, "--model_name_or_path", folder)
    before, after = (AutoModel.from_pretrained(path).state_dict() for path in (folder, tmp_path / "out"))
    torch.testing.assert_close(before, after, atol=0.01, rtol=0)
    unchanged = [name for name in before if torch.equal(before[name], after[name])]
    # The corpus has no queries, headings or teacher.
    assert [name for name in unchanged if not name.startswith(("search.", "context.")) or "features" in name] == []
