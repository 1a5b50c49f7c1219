"""Time `diff` when every row has moved, and `explain` of an id that is on many rows."""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from reconcile import tables
from timing import TIEOUT, in_turn, timed

CHANGED = """
select * replace (amount + 1 as amount, if(row_number() over () <= 10000, 'SHARED', payment_id) as payment_id)
from read_csv($path, types = {'amount': 'decimal(16, 2)'})
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=600_000, help="about five in six are counted, and so move")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        source = tables(Path(scratch), options.payments)
        for root in old, new:
            shutil.copytree(source, root / "in")
        duckdb.sql(CHANGED, params={"path": str(source / "payments.csv")}).write_csv(str(new / "in" / "payments.csv"))
        for root in old, new:
            timed([*TIEOUT, "reconcile", root])
        commands = {
            "diff": [*TIEOUT, "diff", old, new],
            "diff --json": [*TIEOUT, "diff", old, new, "--json"],
            "explain, 10,000 rows": [*TIEOUT, "explain", "SHARED", new],
        }
        in_turn(commands, options.rounds)


if __name__ == "__main__":
    main()
