"""Time `tieout close` of a few hundred rows as a whole process, which is nearly all fixed cost."""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import TIEOUT, in_turn

CASES = Path(__file__).parents[1] / "tests" / "cases"
PERIODS = {"shop": "2024-10", "agency": "2024-10"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout, whose src is timed first")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    for case, period in PERIODS.items():
        with TemporaryDirectory() as scratch:
            close = [*TIEOUT, "close", shutil.copytree(CASES / case, Path(scratch) / case), "--period", period]
            commands = {case: close}
            if options.against:
                other = ["env", f"PYTHONPATH={options.against / 'src'}", *close, "--out", Path(scratch) / "other"]
                commands = {f"{case}, by {options.against.name}": other} | commands
            in_turn(commands, options.rounds)


if __name__ == "__main__":
    main()
