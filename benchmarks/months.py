"""Sign month after month as the downloads pile up. Time a late signing against the third, and measure closes/."""

import argparse
import shutil
import sys
import time
from operator import truediv
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from make_months import add_month
from timing import TIEOUT, Usage, timed

import tieout

EARLY_MONTH = 3


def sign_months(folder: Path, months: int, rows: int, timed_months: list[int]) -> dict[Path, str]:
    """Print the sizes as they grow. Return a copy of the workspace before each timed signing, with its period."""
    root, copies = folder / "firm", {}
    print("| Signed months | Downloads, MB | closes/, MB | Against the downloads |\n|--:|--:|--:|--:|")
    for month in range(1, months + 1):
        period = add_month(root, month, rows)
        if month in timed_months:
            copies[shutil.copytree(root, folder / f"month-{month}", ignore=shutil.ignore_patterns("out"))] = period
        result = tieout.close(root, period=period, sign="A. Weber")
        if not result.close_dir:
            sys.exit(f"The made-up files of {period} do not tie: {result.reasons_not_signed}")
        if month % 6 == 0 or month == months:
            downloads, closes = megabytes(root / "sources"), megabytes(root / "closes")
            print(f"| {month} | {downloads:.1f} | {closes:.1f} | {closes / downloads:.2f} |", flush=True)
    return copies


def with_downloads_put_away(copy: Path) -> Path:
    """Another copy, with the downloads of its last two months alone."""
    other = Path(shutil.copytree(copy, copy.with_name(f"{copy.name}-put-away")))
    downloads = list((other / "sources").iterdir())
    kept = sorted({path.stem[-7:] for path in downloads})[-2:]
    for path in downloads:
        if path.stem[-7:] not in kept:
            path.unlink()
    return other


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 10**6


def time_closing_again(root: Path, period: str) -> tuple[float, float]:
    """The time and the processor time of a draft in this process, which has made others."""
    start, processor_start = time.perf_counter(), time.process_time()
    tieout.close(root, period=period, output_dir=root.with_name("draft"))
    return time.perf_counter() - start, time.process_time() - processor_start


def time_signing(copy: Path, period: str) -> Usage:
    with TemporaryDirectory() as scratch:
        root = shutil.copytree(copy, Path(scratch) / "firm")
        return timed([*TIEOUT, "close", root, "--period", period, "--sign", "A. Weber"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--months", type=int, default=24, help="the last but one is timed")
    parser.add_argument("--rows", type=int, default=5000, help="Stripe's rows in a month")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--folder", type=Path, help="keep the workspaces in this new folder")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        timed_months = [EARLY_MONTH, options.months - 1]
        copies = sign_months(options.folder or Path(scratch), options.months, options.rows, timed_months)
        latest, period = list(copies.items())[-1]
        copies[with_downloads_put_away(latest)] = period
        rounds = [[time_signing(copy, period) for copy, period in copies.items()] for _ in range(options.rounds)]
        drafts = [time_closing_again(*next(iter(copies.items()))) for _ in range(options.rounds)]
    first = [usages[0].seconds for usages in rounds]
    print("\n| Month signed | Median s | Processor s | Peak MiB | Against the first |\n|--:|--:|--:|--:|--:|")
    for month, usages in zip(
        [*timed_months, "the same, with old downloads put away"], zip(*rounds, strict=True), strict=True
    ):
        times, processor_times, peaks = zip(*usages, strict=True)
        figures = f"{median(times):.2f} | {median(processor_times):.2f} | {max(peaks):,.0f}"
        print(f"| {month} | {figures} | {median(map(truediv, times, first)):.2f} |")  # Round by round, as speed drifts.
    seconds, processor_seconds = map(median, zip(*drafts, strict=True))
    print(
        f"\nA draft of month {EARLY_MONTH} in a running process: {seconds:.2f} s, {processor_seconds:.2f} processor s"
    )


if __name__ == "__main__":
    main()
