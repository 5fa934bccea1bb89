"""The optimizer, one update, and the validation loss."""

import math
from contextlib import nullcontext

import torch
from accelerate import Accelerator
from datasets import Dataset
from torch.optim.lr_scheduler import LRScheduler
from transformers import get_scheduler

from differsum_core.network.processing import DifferSumProcessor
from modeling_differsum import DifferSumModel

from .batches import Update, make_batch
from .options import TrainingOptions

_WARMUP_SHARE = 0.06


def make_optimizer(
    model: DifferSumModel, options: TrainingOptions, total_steps: int
) -> tuple[torch.optim.Optimizer, LRScheduler]:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            rate = options.learning_rate if name.startswith("encoder.") else options.head_learning_rate
            decay = options.weight_decay if parameter.dim() > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    optimizer = torch.optim.AdamW(
        [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
        fused=model.device.type in ("cpu", "cuda"),
    )
    warmup = options.num_warmup_steps
    warmup = round(_WARMUP_SHARE * total_steps) if warmup is None else warmup
    return optimizer, get_scheduler(options.lr_scheduler_type, optimizer, warmup, total_steps)


def apply_update(
    accelerator: Accelerator,
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    update: Update,
    max_grad_norm: float,
) -> float:
    """Takes one optimizer step, and returns the mean loss of all processes' documents."""
    total = torch.zeros((), device=accelerator.device)
    for number, (batch, weight) in enumerate(update.batches, 1):
        with nullcontext() if number == len(update.batches) else accelerator.no_sync(model):
            loss = model(**batch.to(accelerator.device)).loss * weight
            accelerator.backward(loss)
        total += loss.detach()
    total = accelerator.reduce(total, "mean")
    # Under fp16 the gradient scaler skips such a step by itself.
    if accelerator.scaler is None and not total.isfinite():
        raise ValueError(f"The loss became {total.item()}. Lower the learning rates.")
    if max_grad_norm:
        accelerator.clip_grad_norm_(model.parameters(), max_grad_norm)
    optimizer.step()
    optimizer.zero_grad()
    return total.item()


def check_finite(model: torch.nn.Module) -> None:
    """An update's loss comes before its step, so only this finds a last step that broke the weights."""
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise ValueError("The weights are no longer finite, and were not saved. Lower the learning rates.")


@torch.no_grad()
def validation_loss(
    accelerator: Accelerator, model: torch.nn.Module, examples: Dataset, processor: DifferSumProcessor, batch_size: int
) -> tuple[float, int]:
    """The mean loss, and how many documents it counted. Each process takes its share, with no padding."""
    # Unwrapped, because processes make different numbers of calls.
    network = accelerator.unwrap_model(model).eval()
    own = range(accelerator.process_index, len(examples), accelerator.num_processes)
    totals = torch.zeros(2, device=accelerator.device)
    for start in range(0, len(own), batch_size):
        batch = make_batch(examples, own[start : start + batch_size], processor)
        losses = network(**batch.to(accelerator.device)).document_losses
        totals[0] += losses.sum()
        totals[1] += len(losses)
    network.train()
    loss, count = accelerator.reduce(totals, "sum").tolist()
    if not math.isfinite(loss):
        raise ValueError(f"The validation loss became {loss}, and the model was not saved. Lower the learning rates.")
    return loss / count, round(count)
