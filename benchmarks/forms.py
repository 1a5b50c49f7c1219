"""What a file's form costs: the same payments, saved plainly and as people save them."""

import argparse
import filecmp
import shutil
import sys
from collections.abc import Callable, Sequence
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
# Amounts that nearly all differ, in the currencies of the plain tables.
VARIED_PAYMENTS = """
select payments.* replace (
    (amount + (hash(payment_id) % 9000000)::bigint * 0.01)::decimal(16, 2) as amount,
    ['USD', 'EUR', 'GBP', 'CAD'][(hash(order_id) % 4)::int + 1] as currency
)
from payments
"""
WITH_OWN_SYMBOL = """
select * replace (
    case currency when 'USD' then '$' when 'EUR' then '€' when 'GBP' then '£' else '' end || format('{:,.2f}', amount)
        as amount
)
from varied_payments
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


def with_own_symbols(folder: Path) -> None:
    duckdb.sql(WITH_OWN_SYMBOL).write_csv(str(folder / "payments.csv"))


def with_own_symbols_by_currency(folder: Path) -> None:
    """The first rows then show only one of the ways in which amounts are written."""
    duckdb.sql(f"{WITH_OWN_SYMBOL} order by currency, date, payment_id").write_csv(str(folder / "payments.csv"))


FORMS = (with_symbols, in_a_zone, with_a_blank_line, in_daily_parts, in_german)
VARIED_FORMS = (with_own_symbols, with_own_symbols_by_currency)


def plain_tables(scratch: Path, payments: int) -> Path:
    folder = Path(shutil.copytree(tables(scratch, payments), scratch / "plain" / "in"))
    duckdb.execute(f"create table payments as {PAYMENTS}", {"path": str(folder / "payments.csv")})
    duckdb.sql("from payments").write_csv(str(folder / "payments.csv"))
    for name in "refunds", "chargebacks":
        dated = f"select *, '2025-06-01T12:00:00Z' as date from read_csv('{folder / name}.csv', all_varchar = true)"
        duckdb.execute(f"create table {name} as {dated}")
        duckdb.table(name).write_csv(str(folder / f"{name}.csv"))
    return folder


def varied_tables(plain: Path) -> Path:
    folder = Path(shutil.copytree(plain, plain.parent.with_name("varied") / "in"))
    duckdb.execute(f"create table varied_payments as {VARIED_PAYMENTS}")
    duckdb.table("varied_payments").write_csv(str(folder / "payments.csv"))
    return folder


def compare(clean: Path, forms: Sequence[Callable[[Path], None]], rounds: int) -> None:
    roots = [clean.parent]
    for form in forms:
        roots.append(shutil.copytree(clean, roots[0].with_name(form.__name__) / "in").parent)
        form(roots[-1] / "in")
    in_turn({root.name: [*TIEOUT, "reconcile", root, "--period", "2025"] for root in roots}, rounds)
    for root in roots:
        if not filecmp.cmp(roots[0] / "out" / CONTRACT[0], root / "out" / CONTRACT[0], shallow=False):
            sys.exit(f"{root.name} gave other figures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only-varied", action="store_true", help="only the amounts that nearly all differ")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        plain = plain_tables(Path(scratch), options.payments)
        if not options.only_varied:
            compare(plain, FORMS, options.rounds)
        compare(varied_tables(plain), VARIED_FORMS, options.rounds)


if __name__ == "__main__":
    main()
