"""`differsum summarize` on awkward files at the size limit, under a cap of 4 GB of address space. It needs Linux.

python benchmarks/limits.py [NAME ...]
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

CAP = 4 * 2**30


def chinese(size: int, sentence: int = 30) -> str:
    chance = random.Random(0)
    return "".join(
        "。" if place % sentence == sentence - 1 else chr(chance.randrange(0x4E00, 0x5600)) for place in range(size)
    )


FILES: dict[str, Callable[[], str]] = {
    "chinese-1500k.txt": lambda: chinese(1_580_000, 16),
    "chinese-5m.txt": lambda: chinese(5_000_000),
    "one-word-sentences-5m.txt": lambda: "Yes. " * 1_000_000,
    "one-word-lines-5m.txt": lambda: "Yes\n\n" * 1_000_000,
    "99k-sentences.txt": lambda: "".join(f"Boat {number} left. " for number in range(99_000)),
    # The largest that run on the graphs, without torch.
    "chinese-480k.txt": lambda: chinese(480_000, 6),
    "50k-sentences.txt": lambda: "Go. Yes. " * 25_000,
}


def main() -> None:
    print("| File | Outcome | Seconds | Peak MB |\n|---|---|---|---|")
    for name in sys.argv[1:] or FILES:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_text(FILES[name](), encoding="utf-8")
            started = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, "-m", "differsum_cli", "summarize", name, "--quiet", "--device", "cpu"],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            errors = process.stderr.read() if process.stderr else ""
            _, status, usage = os.wait4(process.pid, 0)
        outcome = errors.strip().rpartition("\n")[2][:120] if status else "summarized"
        print(
            f"| {name} | {outcome} | {time.perf_counter() - started:.0f} | {usage.ru_maxrss / 1024:,.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
