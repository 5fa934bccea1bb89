"""Time and peak memory of `differsum summarize`, from the command to its exit, as a document grows.

    python benchmarks/length.py CORPUS

The documents are the corpus's validation articles, joined. It needs Linux.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# In a child process, because a child's peak memory counts from its parent's.
JOIN_ARTICLES = """
import sys, datasets
text = "\\n\\n".join(datasets.load_dataset(sys.argv[1], split="validation")["article"])
sys.stdout.buffer.write(text.encode())
"""


def measure(*arguments: str) -> str:
    return run_python("-m", "differsum_cli", "summarize", *arguments)


def run_python(*arguments: str) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"python {' '.join(arguments)} failed")
    return f"{time.perf_counter() - started:.2f} | {usage.ru_maxrss / 1024:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    args, flags = parser.parse_known_args()
    words = (
        subprocess.check_output([sys.executable, "-c", JOIN_ARTICLES, args.corpus])
        .replace(b"  ", b" ")
        .split(b" ", 200_000)
    )
    flags += ["--quiet", "--device", "cpu"]
    measure("--sample", *flags)  # warms the disk cache
    print("| Input | Seconds | Peak MB |\n|---|---|---|")
    print(f"| Importing torch, for comparison | {run_python('-c', 'import torch')} |")
    print(f"| `--help` | {measure('--help')} |\n| `--sample` | {measure('--sample', *flags)} |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document.txt")
        for count, extra in ((10_000, []), (100_000, []), (200_000, []), (200_000, ["--ratio", "0.3"])):
            path.write_bytes(b" ".join(words[:count]))
            print(f"| {count:,} words {' '.join(extra)} | {measure(str(path), *flags, *extra)} |", flush=True)


if __name__ == "__main__":
    main()
