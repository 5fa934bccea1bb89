"""What users expect of any model and processor from the Hub."""

import numpy as np
import pytest
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from tiny import ARTICLE, FAMILIES, made_up_rows, tiny_model
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments, pipeline

ROWS = made_up_rows(8)


def trainer_for(model, processor, folder, batch=4, accumulation=1):
    arguments = TrainingArguments(
        folder,
        per_device_train_batch_size=batch,
        per_device_eval_batch_size=3,
        gradient_accumulation_steps=accumulation,
        max_steps=2,
        learning_rate=0.01,
        remove_unused_columns=False,
        use_cpu=True,
    )

    def collate(rows):
        return processor(text=[row["article"] for row in rows], text_target=[row["highlights"] for row in rows])

    return Trainer(model, arguments, collate, train_dataset=ROWS, eval_dataset=ROWS, processing_class=processor)


def logits_of(model, processor):
    return model.eval()(**processor(ARTICLE)).logits


def without_dropout():
    model, processor = tiny_model(dropout=0.0)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return model, processor


def test_accumulating_gives_the_loss_of_one_large_batch(tmp_path):
    losses = [trainer_for(*without_dropout(), tmp_path, *sizes).train().training_loss for sizes in ((4, 1), (1, 4))]
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)


@pytest.mark.parametrize("coverage_head", [True, False])
def test_trainer_fine_tunes_evaluates_and_saves_a_pipelines_folder(coverage_head, tmp_path):
    model, processor = tiny_model(coverage_head=coverage_head)
    trainer = trainer_for(model, processor, tmp_path)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before
    predicted = trainer.predict(ROWS)
    assert predicted.predictions.shape == predicted.label_ids.shape == (8, 7)
    trainer.save_model(tmp_path / "saved")
    loaded = pipeline("extractive-summarization", model=str(tmp_path / "saved"), device="cpu")
    torch.testing.assert_close(logits_of(loaded.model, loaded.document_processor), logits_of(model, processor))


@pytest.mark.parametrize("task_type", [None, "FEATURE_EXTRACTION"])
def test_lora_trains_saves_and_reloads(task_type, checkpoint, tmp_path):
    model, processor = AutoModel.from_pretrained(checkpoint), AutoProcessor.from_pretrained(checkpoint)
    before = logits_of(model, processor)
    settings = LoraConfig(target_modules=["query", "value"], modules_to_save=["classifier"], task_type=task_type)
    trainer = trainer_for(get_peft_model(model, settings), processor, tmp_path)
    trainer.train()
    trainer.save_model(tmp_path / "adapter")
    tuned = logits_of(trainer.model, processor)
    assert not torch.allclose(tuned, before, atol=1e-3)

    processor = AutoProcessor.from_pretrained(tmp_path / "adapter")
    merged = PeftModel.from_pretrained(AutoModel.from_pretrained(checkpoint), tmp_path / "adapter").merge_and_unload()
    merged.save_pretrained(tmp_path / "merged")
    torch.testing.assert_close(
        logits_of(AutoModel.from_pretrained(tmp_path / "merged"), processor), tuned, atol=1e-4, rtol=0
    )


def test_labels_or_a_summary_make_the_same_kind_of_batch():
    processor, sentences = tiny_model()[1], {"sentences": ["A horse ran.", "The storm came."]}
    given = processor(text=[sentences, "One."], labels=[[0, 1], [1]], return_tensors="np")
    derived = processor(text=[sentences, "One."], text_target=["The storm came.", ["One."]], return_tensors="np")
    assert given["labels"].tolist() == [[0, 1], [1, -100]]
    for name in given:
        np.testing.assert_allclose(derived[name], given[name], atol=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text_target": "One."}, "one entry for each of the 2"),
        ({"text_target": ["One.", " "]}, "Document 1 needs labels or a summary"),
        ({"labels": [[1], [2]]}, "a number in 0..1"),
        ({"labels": [[1], [1, 0]]}, "2 labels for 1 sentences"),
    ],
)
def test_targets_that_do_not_fit_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tiny_model()[1](text=["One.", "Two."], **arguments)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_added_token_reaches_the_model_and_survives_saving(family, tmp_path):
    model, processor = tiny_model(family)
    processor("Before.")
    processor.tokenizer.add_tokens(["skerry"])
    model.resize_token_embeddings(len(processor.tokenizer))
    assert processor("skerry")["input_ids"][1] == model.get_input_embeddings().num_embeddings - 1
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)(**AutoProcessor.from_pretrained(tmp_path)("A skerry."))
    torch.testing.assert_close(loaded.logits, model(**processor("A skerry.")).logits)


def test_gradient_checkpointing_recomputes_the_same_gradients():
    def run(checkpointed):
        model, processor = without_dropout()
        if checkpointed:
            model.gradient_checkpointing_enable()
        calls = []
        model.encoder.encoder.layer[0].attention.register_forward_pre_hook(lambda *_: calls.append(1))
        model.train()(**processor("A storm came. It left.", "A storm came.")).loss.backward()
        return len(calls), [parameter.grad for parameter in model.parameters()]

    (calls, gradients), (more_calls, recomputed) = run(False), run(True)
    assert (calls, more_calls) == (1, 2)
    torch.testing.assert_close(recomputed, gradients)


@pytest.mark.parametrize("family", FAMILIES)
def test_hidden_states_tuples_and_embeddings(family):
    model, processor = tiny_model(family)
    batch = processor("A storm came.")
    plain, full = model(**batch), model(**batch, output_hidden_states=True)
    expected = model.encoder(batch["input_ids"][None], output_hidden_states=True)
    assert plain.hidden_states is None and len(full.hidden_states) == 3
    torch.testing.assert_close(full.hidden_states[1], expected.hidden_states[1][0])
    torch.testing.assert_close(full.hidden_states[-1], expected.last_hidden_state[0])
    torch.testing.assert_close(model(**batch, return_dict=False), plain.to_tuple())
    torch.testing.assert_close(full.logits, plain.logits)
    embeddings = model.get_input_embeddings()(batch.pop("input_ids"))
    torch.testing.assert_close(model(**batch, inputs_embeds=embeddings).logits, plain.logits)


def test_a_tokenizers_output_is_sent_to_the_processor():
    model, processor = tiny_model()
    for return_tensors in ("pt", None):
        with pytest.raises(ValueError, match="Use the processor"):
            model(**processor.tokenizer("A storm came.", return_tensors=return_tensors))
