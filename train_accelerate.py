"""Trains or fine-tunes DifferSum. `--help` lists the flags, and `recipes/` has whole settings.

accelerate launch train_accelerate.py --train_file train.jsonl --output_dir my-model
accelerate launch -m differsum.train ...    # the same, without a clone
"""

import sys
import time
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

import datasets
import transformers
from accelerate import Accelerator
from accelerate.utils import GradientAccumulationPlugin, InitProcessGroupKwargs, set_seed
from tqdm.auto import tqdm

from differsum.publishing import prepare_repository, publish
from differsum.training.batches import UpdatePlan
from differsum.training.checkpoints import Checkpoints, run_settings
from differsum.training.examples import describe_training_text, load_examples
from differsum.training.export import export
from differsum.training.initial_model import load_initial_model
from differsum.training.matches import with_matches
from differsum.training.optimization import apply_update, check_finite, make_optimizer, validation_loss
from differsum.training.options import TrainingOptions, parse_options
from differsum.training.output_folder import check_output_folder, find_state
from differsum.training.score_teacher import with_teachers_scores
from differsum.training.sentence_teacher import with_teachers_embeddings
from differsum_core.bundled import checkpoint_of
from differsum_core.remote_code import copy_licence


def train(options: TrainingOptions) -> None:
    output_dir = Path(options.output_dir)
    accelerator = Accelerator(
        mixed_precision=options.mixed_precision,
        log_with=list(options.report_to) or None,
        project_dir=output_dir / "logs",
        gradient_accumulation_plugin=GradientAccumulationPlugin(num_steps=1),  # `UpdatePlan` accumulates
        # The others wait while the first process labels the corpus, and NCCL would give up after ten minutes.
        kwargs_handlers=[InitProcessGroupKwargs(timeout=timedelta(hours=24))],
    )
    is_main = accelerator.is_main_process
    transformers.logging.disable_progress_bar()
    if not is_main:
        datasets.disable_progress_bars()
    state = find_state(options)
    repo_id = options.hub_model_id or output_dir.resolve().name

    set_seed(options.seed)
    network, processor = load_initial_model(options)
    if is_main:  # these should fail now, not hours later
        check_output_folder(options, state, processor)
        if options.push_to_hub:
            prepare_repository(repo_id, options.hub_public)
    if accelerator.device.type == "cpu" and accelerator.mixed_precision == "bf16":
        network.encoder.set_attn_implementation("eager")  # the fused kernel's bf16 gradient is several times slower
    with accelerator.main_process_first():
        train_set, validation_set = load_examples(options, processor, quiet=not is_main)
        if options.score_teacher:
            train_set = with_teachers_scores(train_set, checkpoint_of(options.score_teacher), accelerator.device)
        if options.embedding_teacher:
            train_set = with_teachers_embeddings(
                train_set, options.embedding_teacher, network.config, accelerator.device
            )
        if options.trains_search:
            network.to(accelerator.device)
            train_set, validation_set = (with_matches(own, network, processor) for own in (train_set, validation_set))
    describe_training_text(network.config, train_set, options)

    plan = UpdatePlan(
        train_set,
        processor,
        options.per_device_train_batch_size,
        options.gradient_accumulation_steps,
        options.seed,
        accelerator.process_index,
        accelerator.num_processes,
    )
    total_steps = options.max_train_steps or options.num_train_epochs * plan.steps_per_epoch
    optimizer, scheduler = make_optimizer(network.to(accelerator.device), options, total_steps)
    learner = network.search.head if network.search and options.trains_search else network
    model, optimizer = accelerator.prepare(learner.train(), optimizer)
    accelerator.register_for_checkpointing(scheduler)
    set_seed(options.seed, device_specific=True)

    checkpoints = Checkpoints(accelerator, output_dir)
    progress = checkpoints.start(run_settings(options, plan, validation_set, total_steps), state)
    accelerator.init_trackers("differsum", {name: str(value) for name, value in asdict(options).items()})
    started = time.monotonic() - progress.seconds

    updates = plan.updates(range(progress.step, total_steps), options.dataloader_num_workers)
    bar = tqdm(updates, "Training", total_steps, initial=progress.step, disable=not is_main, mininterval=1)
    for update in bar:
        loss = apply_update(accelerator, model, optimizer, update, options.max_grad_norm)
        scheduler.step()
        step = progress.step = progress.step + 1
        bar.set_postfix(loss=loss, refresh=False)
        if step % options.logging_steps == 0:
            accelerator.log({"train/loss": loss, "train/learning_rate": scheduler.get_last_lr()[0]}, step)

        validates = step % (options.eval_steps or plan.steps_per_epoch) == 0 or step == total_steps
        saves = validates or step % options.checkpointing_steps == 0
        if saves:
            check_finite(network)
        if validates:
            batch_size = options.per_device_eval_batch_size
            loss, count = validation_loss(accelerator, model, validation_set, processor, batch_size)
            progress.validations.append({"step": step, "loss": loss, "documents": count})
            accelerator.log({"validation/loss": loss}, step)
            with checkpoints.writing(checkpoints.model_folder(step)) as folder:
                if is_main:
                    bar.write(f"Update {step}: validation loss {loss:.4f} on {count:,} documents.", sys.stderr)
                    network.save_pretrained(folder)
                    processor.save_pretrained(folder)
                    copy_licence(options.start, folder)
        if saves:
            progress.seconds = time.monotonic() - started
            checkpoints.save_state(progress)

    accelerator.end_training()
    if is_main:
        best = checkpoints.model_folder(progress.best_steps()[0])
        export(best, processor, validation_set, options, progress, accelerator.device)
        if options.push_to_hub:
            print(f"Published {publish(output_dir, repo_id, options.hub_public)}.")


def main() -> None:
    try:
        train(parse_options(sys.argv[1:]))
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
