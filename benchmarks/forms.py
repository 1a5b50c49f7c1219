"""What a file's form costs: the same payments, saved plainly and as people save them."""

import argparse
import filecmp
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from reconcile import CONTRACT, tables
from timing import TIEOUT, in_turn

# Amounts are made large enough to need a thousands separator, and each payment gets a time in UTC.
PAYMENTS = """
select payment_id, order_id, amount * 100 as amount, 'USD' as currency, status,
    strftime(timestamp '2025-01-01' + to_seconds((hash(payment_id) % (365 * 86400))::bigint), '%Y-%m-%dT%H:%M:%SZ')
        as date
from read_csv($path, types = {'amount': 'decimal(16, 2)'})
order by date, payment_id
"""


def with_symbols(folder: Path) -> None:
    written = "select * replace (format('${:,.2f}', amount) as amount) from payments"
    duckdb.sql(written).write_csv(str(folder / "payments.csv"))


def in_a_zone(folder: Path) -> None:
    (folder.parent / "tieout.toml").write_text('timezone = "Europe/London"')


def with_a_blank_line(folder: Path) -> None:
    lines = (folder / "payments.csv").read_bytes().splitlines(keepends=True)
    lines.insert(len(lines) // 2, b"\n")
    (folder / "payments.csv").write_bytes(b"".join(lines))


def in_daily_parts(folder: Path) -> None:
    (folder / "payments.csv").unlink()
    (folder / "payments").mkdir()
    for (day,) in duckdb.sql("select distinct date[:10] from payments").fetchall():
        duckdb.sql(f"from payments where date[:10] = '{day}'").write_csv(str(folder / "payments" / f"{day}.csv"))


def in_german(folder: Path) -> None:
    """Windows-1252, semicolons, decimal commas and CRLF, under a title that makes each file need converting."""
    for path in folder.glob("*.csv"):
        rows = path.read_bytes().translate(bytes.maketrans(b",.", b";,")).replace(b"\n", b"\r\n")
        path.write_bytes("Übersicht für März\r\n".encode("cp1252") + rows)


FORMS = (with_symbols, in_a_zone, with_a_blank_line, in_daily_parts, in_german)


def plain_tables(scratch: Path, payments: int) -> Path:
    folder = Path(shutil.copytree(tables(scratch, payments), scratch / "plain" / "in"))
    duckdb.execute(f"create table payments as {PAYMENTS}", {"path": str(folder / "payments.csv")})
    duckdb.sql("from payments").write_csv(str(folder / "payments.csv"))
    for name in "refunds", "chargebacks":
        dated = f"select *, '2025-06-01T12:00:00Z' as date from read_csv('{folder / name}.csv', all_varchar = true)"
        duckdb.execute(f"create table {name} as {dated}")
        duckdb.table(name).write_csv(str(folder / f"{name}.csv"))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        roots = [plain_tables(Path(scratch), options.payments).parent]
        for form in FORMS:
            roots.append(shutil.copytree(roots[0], Path(scratch, form.__name__)))
            form(roots[-1] / "in")
        in_turn({root.name: [*TIEOUT, "reconcile", root, "--period", "2025"] for root in roots}, options.rounds)
        for root in roots:
            if not filecmp.cmp(roots[0] / "out" / CONTRACT[0], root / "out" / CONTRACT[0], shallow=False):
                sys.exit(f"{root.name} gave other figures")


if __name__ == "__main__":
    main()
