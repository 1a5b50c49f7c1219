"""Whole processes, timed in turn. It needs Linux or macOS."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]
TIEOUT = [sys.executable, "-m", "tieout"]

# A child's peak memory starts at its parent's, so a small go-between starts the process that is measured.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mib: float


def timed(command: Command, environment: Mapping[str, str] | None = None) -> Usage:
    done = subprocess.run(
        [sys.executable, "-c", _GO_BETWEEN, *command], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}\n{done.stderr}")
    seconds, processor_seconds, peak = map(float, done.stdout.split())
    return Usage(seconds, processor_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def in_turn(commands: Mapping[str, Command], rounds: int) -> None:
    """Print each case's median time and its highest peak, and its time against the first case's."""
    runs = [{case: timed(command) for case, command in commands.items()} for _ in range(rounds)]
    first = median(next(iter(each.values())).seconds for each in runs)
    print("| Case | Median s | Range | Processor s | Peak MiB | Against the first |\n|---|--:|--:|--:|--:|--:|")
    for case in commands:
        times, processor_times, peaks = zip(*(each[case] for each in runs), strict=True)
        figures = f"{median(times):.2f} | {min(times):.2f} to {max(times):.2f} | {median(processor_times):.2f}"
        print(f"| {case} | {figures} | {max(peaks):,.0f} | {median(times) / first:.2f} |", flush=True)
