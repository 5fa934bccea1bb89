"""Where the files that ship with the package lie. The command finds them here, without importing torch."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1] / "differsum"

DEFAULT_CHECKPOINT = str(_PACKAGE / "checkpoint")
FAST_CHECKPOINT = str(_PACKAGE / "fast_checkpoint")
SAMPLE_ARTICLE = str(_PACKAGE / "sample.txt")
CARDS = {DEFAULT_CHECKPOINT: "model_card.md", FAST_CHECKPOINT: "model_card_fast.md"}  # at the top of a source tree


def checkpoint_of(name: str | None) -> str:
    """A flag may name a bundled checkpoint as `default` or `fast`. Any other name is a folder or a Hub id."""
    return DEFAULT_CHECKPOINT if name in (None, "", "default") else FAST_CHECKPOINT if name == "fast" else str(name)
