import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import ARTICLE, FAMILIES, tiny_model
from transformers import AutoConfig, AutoModel, BertConfig

from differsum import DifferSumConfig, DifferSumModel
from differsum_core.network.centrality import centralities
from differsum_core.network.losses import (
    bigram_loss,
    embedding_loss,
    gist_loss,
    length_loss,
    ranking_loss,
    sentence_loss,
    unigram_loss,
)
from differsum_core.network.packing import map_runs, split_runs
from differsum_core.text.document import Document
from modeling_differsum import DifferSumAmplifier, DifferSumPooling

ABLATIONS = [
    {"pooling": "marker"},
    {"use_amplifier": False},
    {"gain": "linear"},
    {"num_iterations": 1},
    {"class_weighted": True},
    {"coverage_head": False},
    {"sentence_features": False},
    {"reads_structure": False},
    {"document_layers": 0},
    {"document_block_size": 2},
]


def two_wide(**settings):
    return DifferSumConfig(BertConfig(hidden_size=2, num_attention_heads=1), **settings)


def labelled_batch(processor):
    return processor({"sentences": ["The storm came.", "A horse ran.", "It was winter."]}, "A storm came.", [1, 0, 0])


def test_equation_2_weights_are_not_normalised():
    pooling = DifferSumPooling(two_wide())
    pooling.weigh.load_state_dict({"weight": torch.tensor([[1.0, 2.0]]), "bias": torch.zeros(1)})
    tokens = torch.tensor([[9.0, 9.0], [1.0, 0.0], [1.0, 1.0], [0.0, 2.0]])
    # a = 1, 3 and 4. s_1 = (1 * [1, 0] + 3 * [1, 1]) / 2, s_2 = 4 * [0, 2].
    assert pooling(tokens, torch.tensor([1, 2, 3]), torch.tensor([2, 1])).tolist() == [[2, 1.5], [0, 8]]


@pytest.mark.parametrize(
    ("use_amplifier", "expected"),
    [
        # v - mean of the others = [-1, -3], [-2.5, 0], [3.5, 3]; the lone sentence has no others.
        (True, [[-1, 3], [-5, 2], [11, 1], [3, 0]]),
        (False, [[3, 0], [0, 0], [12, 0], [3, 0]]),
    ],
)
def test_equation_9(use_amplifier, expected):
    amplifier = DifferSumAmplifier(two_wide(gain="linear", use_amplifier=use_amplifier))
    amplifier.gain[0].load_state_dict({"weight": torch.tensor([[2.0, 0.0], [0.0, -1.0]])})
    sentences = torch.tensor([[1.0, 0.0], [0.0, 2.0], [4.0, 4.0], [1.0, 1.0]])
    assert amplifier(sentences, torch.tensor([3, 1])).tolist() == expected


def test_equation_12_weights_positives_and_sums_iterations():
    logits = torch.tensor([[0.5, 0.5, 0.5], [0.8, 0.1, 0.4]]).logit()
    loss = sentence_loss(logits, torch.tensor([1.0, 0.0, 0.0]), torch.tensor([3]), class_weighted=True)
    expected = -(4 * math.log(0.5) + 2 * math.log(0.8) + math.log(0.9) + math.log(0.6)) / 3
    assert loss.item() == pytest.approx(expected)


def test_the_class_weight_counts_the_first_round_and_stays_finite():
    labels = torch.tensor([1.0, 0.8, 0.0, 0.0, 0.0, 1.0, 1.0])
    losses = sentence_loss(torch.zeros(1, 7), labels, torch.tensor([3, 2, 2]), class_weighted=True)
    assert (losses / math.log(2)).tolist() == pytest.approx([(2 + (2 * 0.8 + 0.2) + 1) / 3, 1, 0.5])


@pytest.mark.parametrize(
    ("family", "settings"), [*((family, {}) for family in FAMILIES), *(("bert", a) for a in ABLATIONS)]
)
class TestEveryEncoderAndAblation:
    def test_a_document_scores_the_same_alone_and_in_a_batch(self, family, settings):
        model, processor = tiny_model(family, **settings)
        documents = ["One <pad> line", ARTICLE, "", "A storm. A [SEP] horse! " + "winter " * 40]
        together = model(**processor(documents))
        alone = [model(**processor(document)) for document in documents if document]
        assert together.sentence_mask.sum(1).tolist() == [len(Document.of(text).spans) for text in documents]
        assert together.logits[~together.sentence_mask].sigmoid().max() == 0
        torch.testing.assert_close(together.logits[together.sentence_mask], torch.cat([one.logits[0] for one in alone]))
        if model.config.coverage_head:
            for name in ("unigram_logits", "bigram_logits"):
                torch.testing.assert_close(together[name], torch.cat([one[name] for one in alone]))

    def test_every_parameter_gets_a_gradient(self, family, settings):
        model, processor = tiny_model(family, **settings)
        model(**labelled_batch(processor)).loss.backward()
        assert [name for name, parameter in model.named_parameters() if parameter.grad is None] == []

    def test_a_saved_model_loads_whole(self, family, settings, tmp_path):
        model, processor = tiny_model(family, **settings)
        model.save_pretrained(tmp_path)
        assert isinstance(AutoConfig.from_pretrained(tmp_path), DifferSumConfig)
        batch = processor(ARTICLE)
        loaded = AutoModel.from_pretrained(tmp_path)
        torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)
        torch.testing.assert_close(loaded(**batch).logits, model(**batch).logits)


@pytest.mark.parametrize("settings", ABLATIONS)
def test_each_ablation_changes_the_loss(settings):
    full, processor = tiny_model()
    ablated, own_processor = tiny_model(**settings)
    ablated.load_state_dict(full.state_dict(), strict=False)
    assert ablated(**labelled_batch(own_processor)).loss != full(**labelled_batch(processor)).loss


def test_a_new_model_starts_as_mean_pooling_and_an_identity_amplifier():
    model = DifferSumModel(tiny_model()[0].config)
    values = torch.randn(3, 16)
    torch.testing.assert_close(model.pooling(values, torch.arange(3), torch.tensor([3]))[0], values.mean(0))
    assert torch.equal(model.amplifier(values, torch.tensor([3])), values)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_weights_run(dtype):
    model, processor = tiny_model()
    expected = model(**processor(ARTICLE)).logits
    torch.testing.assert_close(model.to(dtype)(**processor(ARTICLE)).logits, expected, atol=0.1, rtol=0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gain": "cubic"}, "gain must be one of"),
        ({"num_iterations": 0}, "at least 1"),
        ({"use_amplifier": "flase"}, "true or false"),
        ({"coverage_head": False, "selection": "coverage"}, "needs coverage_head"),
        ({"format_version": 99}, "Upgrade differsum"),
    ],
)
def test_a_wrong_config_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        two_wide(**settings)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=12), st.integers(1, 60))
def test_runs_come_back_in_place(lengths, budget):
    packed = torch.arange(sum(lengths)).float()[:, None]
    output = map_runs(
        lambda runs, mask: (runs * mask[..., None]).cumsum(1), packed, torch.tensor(lengths), budget, 1, 30
    )
    assert torch.equal(output, torch.cat([run.cumsum(0) for run in packed.split(lengths)]))


def test_long_runs_are_cut_evenly():
    assert split_runs(torch.tensor([3, 0, 11]), 5).tolist() == [3, 3, 4, 4]


def test_the_coverage_losses_by_hand():
    # The first stem is twice in the document and once in the reference; the second, once and never.
    chances = torch.tensor([[0.9, 0.2, 0.7, 0.7], [0.4, 0.7, 0.7, 0.7]])
    loss = unigram_loss(chances.logit(), torch.tensor([1, 0]), torch.tensor([0, 1, 0]), torch.tensor([2]))
    assert loss.item() == pytest.approx(-(math.log(0.9) + math.log(0.8) + math.log(0.6)) / 2)
    loss = bigram_loss(torch.tensor([0.9, 0.3, 0.6]).logit(), torch.tensor([2, 0, 1]), torch.tensor([2, 1]))
    assert loss.tolist() == pytest.approx([-(math.log(0.9) + math.log(0.7)) / 2, -math.log(0.6)])
    assert length_loss(torch.tensor([1.0]), torch.tensor([20.0])).item() == pytest.approx((math.log(20) - 1) ** 2)


def test_training_teaches_the_coverage_head_its_reference():
    model, processor = tiny_model()
    batch, optimizer = labelled_batch(processor), torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        (output := model(**batch)).loss.backward()
        optimizer.step()
    # The stems are: the storm came a horse ran it was winter.
    assert (output.unigram_logits[:, 0] > 0).tolist() == [False, True, True, True, False, False, False, False, False]
    assert (output.bigram_logits[batch["word_bigrams"]] > 0).nonzero().tolist() == [[1]]
    assert output.log_lengths.exp().item() == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize("pooling", ["weighted", "marker"])
@torch.no_grad()
def test_states_past_the_memory_limit_are_computed_again(pooling, monkeypatch):
    model, processor = tiny_model(pooling=pooling)
    batch, read = processor([ARTICLE, "A storm came."]), []
    expected = model(**batch)
    monkeypatch.setattr("differsum_core.network.token_states.MOST_HELD_VALUES", 16 * 200)
    monkeypatch.setattr("differsum_core.network.packing._PIECE", 50)
    torch.testing.assert_close(model(**batch, progress=read.append), expected)
    assert sum(read) > len(batch["input_ids"])


def test_the_ranking_gist_and_embedding_losses_by_hand():
    chances, lengths = torch.tensor([0.5, 0.3, 0.2, 1.0]), torch.tensor([3, 1])
    losses = ranking_loss(chances.log() + 7, torch.tensor([1.0, 0.5, 0, 0]), lengths)
    assert losses.tolist() == pytest.approx([-0.8 * math.log(0.5) - 0.2 * math.log(0.3), 0])
    losses = gist_loss(chances.log(), torch.tensor([0.0, 1, 1, 0]), lengths)
    assert losses.tolist() == pytest.approx([math.log(2), 0], abs=1e-4)
    teacher = torch.tensor([[0.0, 0.6, 0.8, 0]])
    assert embedding_loss(torch.eye(4), torch.tensor([1]), teacher, lengths).tolist() == pytest.approx([0.4, 0])


def test_the_coverage_loss_is_weighted_against_each_iterations_sentence_loss():
    def loss(weight):
        model, processor = tiny_model(coverage_loss_weight=weight, num_iterations=2)
        return model(**(batch := labelled_batch(processor))), batch

    (without, _), (output, batch) = loss(0.0), loss(3.0)
    coverage = (
        unigram_loss(
            output.unigram_logits, *map(batch.get, ["reference_unigrams", "word_unigrams", "document_unigrams"])
        )
        + 2 * bigram_loss(output.bigram_logits, batch["reference_bigrams"], batch["document_bigrams"])
        + length_loss(output.log_lengths, batch["reference_lengths"])
    )
    assert (output.loss - without.loss).item() == pytest.approx(3 * 2 * coverage.item(), rel=1e-4)


def test_centralities_by_hand():
    embeddings = torch.tensor([[1.0, 0], [0, 1], [0.6, 0.8]])
    found = centralities(embeddings, torch.tensor([False, True, False]), torch.tensor([0, 0, 1]), torch.tensor([3]))
    # To the document, its first line, its opening, the heading, before, after, the nearest five, the nearest earlier.
    assert ((found[2, :8] + 2) / 4).tolist() == pytest.approx([0.8, 0.6, 0.8, 0.8, 0.8, 0, 1.4 / 5, 0.8], abs=0.02)


def test_a_model_that_gains_the_structure_inputs_starts_with_the_scores_that_it_had():
    old, old_processor = tiny_model(reads_structure=False)
    new_processor = tiny_model()[1]
    new = DifferSumModel(new_processor.config).eval()
    new.load_state_dict(old.state_dict(), strict=False)
    torch.testing.assert_close(new(**new_processor(ARTICLE)).logits, old(**old_processor(ARTICLE)).logits)
