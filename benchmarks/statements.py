"""Run any tieout command, and list the statements that took most of its processor time. Usage: COMMAND [ARGUMENTS]

What Python did after a statement, up to the next one, is listed beside it. Statements run one at a time here, so that
each has its own time.
"""

import re
from dataclasses import dataclass
from time import process_time

from tieout.cli import main as tieout
from tieout.engines import Engine
from tieout.engines.duck import Duck

LEAST_SHARE = 0.004


@dataclass
class Timed:
    statement: str
    started: float
    ended: float


def in_short(statement: str) -> str:
    if target := re.fullmatch(r"copy .* to '[^']*?([\w.]+)' \(.*", statement, re.DOTALL):
        return f"write {target[1]}"
    words = re.sub("--.*", "", statement).removeprefix("create or replace ").split()
    return " ".join(words[:2] if words[0] in ("table", "view") else words)[:70]


def report(timings: list[Timed]) -> None:
    whole, listed = process_time(), 0.0
    print("| Statement | Processor s | After it |\n|---|--:|--:|")
    for timed, next_start in zip(timings, [*(timed.started for timed in timings[1:]), whole], strict=True):
        if next_start - timed.started > whole * LEAST_SHARE:
            listed += next_start - timed.started
            print(
                f"| {in_short(timed.statement)} | {timed.ended - timed.started:.2f} | {next_start - timed.ended:.2f} |"
            )
    print(f"| Starting, and the other statements | {whole - listed:.2f} | |\n| All | {whole:.2f} | |")


def main() -> None:
    timings: list[Timed] = []
    execute = Duck.execute

    def timed_execute(engine: Duck, statement: str) -> None:
        started = process_time()
        try:
            execute(engine, statement)
        finally:
            timings.append(Timed(statement, started, process_time()))

    Duck.execute, Duck.meanwhile = timed_execute, Engine.meanwhile
    try:
        tieout()
    finally:
        if timings:
            report(timings)


if __name__ == "__main__":
    main()
