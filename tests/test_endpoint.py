"""A saved folder on Inference Endpoints. The server loads `handler.py` by its path, and calls it with JSON."""

import json
import re
from pathlib import Path

import pytest
from test_hub import HIDE_THE_PACKAGE, run_python
from tiny import ARTICLE, run_trainer

from differsum_core.endpoint import EndpointHandler

AS_THE_SERVER = """
import importlib.util, json
folder, requests = sys.argv[1], json.loads(sys.argv[2])
sys.path.insert(0, folder)
spec = importlib.util.spec_from_file_location("handler", folder + "/handler.py")
spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
print(json.dumps(list(map(module.EndpointHandler(folder), requests))))
"""


def test_a_saved_folder_serves_requests_without_the_package(checkpoint, summarize, tmp_path):
    requests = [
        {"inputs": ARTICLE},
        {"inputs": [ARTICLE, ""], "parameters": {"max_words": 30, "return_all_sentences": True}},
        {"inputs": {"documents": [ARTICLE, "A storm came."]}, "parameters": {"query": "storm", "num_sentences": 2}},
    ]
    answers = json.loads(run_python(HIDE_THE_PACKAGE + AS_THE_SERVER, checkpoint, json.dumps(requests), cwd=tmp_path))
    assert answers == [summarize(request["inputs"], **request.get("parameters", {})) for request in requests]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({}, 'with "inputs"'),
        ([ARTICLE], 'with "inputs"'),
        ({"inputs": b"%PDF-"}, "a text, a list"),
        ({"inputs": ["Fine.", 7]}, "Document 1 must be a string"),
        ({"inputs": "Fine.", "num_sentences": 1}, 'Put options in "parameters"'),
        ({"inputs": "Fine.", "parameters": []}, "must be an object"),
        ({"inputs": "Fine.", "parameters": {"max_length": 9}}, "Set the length with"),
        ({"inputs": "Fine.", "parameters": {"progress": True}}, "Python function"),
    ],
)
def test_a_bad_request_says_what_to_send(checkpoint, request_, message):
    with pytest.raises((ValueError, TypeError), match=message):
        EndpointHandler(str(checkpoint))(request_)


def test_the_requirements_are_among_the_packages_own(checkpoint):
    listed = (checkpoint / "requirements.txt").read_text().split()
    assert listed and set(listed) <= set(re.findall(r'"(.*?)"', (Path(__file__).parents[1] / "setup.py").read_text()))


def test_saving_and_training_keep_a_users_own_files(summarize, flags, tmp_path):
    mine = [tmp_path / "out" / name for name in ("handler.py", "requirements.txt")]
    mine[0].parent.mkdir()
    for file in mine:
        file.write_text("# mine")
    run_trainer(*flags, "--overwrite_output_dir")
    summarize.save_pretrained(tmp_path / "out")
    assert [file.read_text() for file in mine] == ["# mine"] * 2
