"""Run seeds on all cores until enough signings have been tried, and count what came of them."""

import argparse
import logging
import os
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from simulator.run import BrokenError, Signing, Simulation


def main() -> None:
    parser = argparse.ArgumentParser(prog="simulator", description=__doc__)
    parser.add_argument("--signings", type=int, default=2000, help="start no further seed after this many")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--mishaps", type=int, default=Simulation.mishaps_a_month, help="for each month")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    folder, started = Path(mkdtemp(prefix="tieout-simulator-")), time.monotonic()
    seeds, signings, failed = count(options.seed), [], []
    with ProcessPoolExecutor(options.workers, initializer=_set_up_worker) as pool:

        def start_a_seed() -> Future:
            seed = next(seeds)
            return pool.submit(_simulate, Simulation(seed, folder / str(seed), options.mishaps))

        running = {start_a_seed() for _ in range(min(options.workers, options.signings))}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for simulation, fault in (future.result() for future in done):
                signings += simulation.signings
                if fault:
                    failed.append(simulation.seed)
                    print(f"Seed {simulation.seed} FAILED in {fault}\n  Workspace: {simulation.root}")
                    repeat = f"make simulate SEED={simulation.seed} SIGNINGS=1 MISHAPS={options.mishaps}"
                    print(f"  Repeat: {repeat}\n", flush=True)
                if len(signings) < options.signings:
                    running.add(start_a_seed())
    _print_counts(signings)
    print(f"\nSeeds {options.seed} to {next(seeds) - 1} in {time.monotonic() - started:.0f} s: {len(failed)} failed.")
    if failed:
        sys.exit(1)
    folder.rmdir()


def _set_up_worker() -> None:
    """The workers fill the cores, so DuckDB's own threads would only wait for each other."""
    connect = duckdb.connect
    duckdb.connect = lambda *given, config=(), **more: connect(*given, config=dict(config, threads=1), **more)
    logging.disable(logging.WARNING)


def _simulate(simulation: Simulation) -> tuple[Simulation, str]:
    try:
        simulation.run()
    except BrokenError as error:
        return simulation, str(error)
    shutil.rmtree(simulation.root)
    return simulation, ""


def _print_counts(signings: list[Signing]) -> None:
    """The last three columns add up to the first: an unrevealable mishap counts apart, signed or not."""
    print(f"{'Mishap':40}{'Tried':>8}{'Signed':>8}{'Refused':>9}{'Unrevealable':>14}")
    for mishap in [*sorted({signing.mishap for signing in signings}), "All"]:
        tried = [signing for signing in signings if mishap in (signing.mishap, "All")]
        held = [signing.is_signed for signing in tried if not signing.unrevealable]
        print(f"{mishap:40}{len(tried):8}{sum(held):8}{len(held) - sum(held):9}{len(tried) - len(held):14}")
    for reason, times in Counter(signing.unrevealable for signing in signings if signing.unrevealable).most_common():
        print(f"Unrevealable, {times}: {reason}")


if __name__ == "__main__":
    main()
