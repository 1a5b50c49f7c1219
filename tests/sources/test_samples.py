"""Each made-up download in `samples/` gives the rows that the file beside it lists.

`NAME.csv` is read alone, for a firm that keeps EUR, and held against `NAME.csv.expected`. If it needs settings, they
are in `NAME.csv.toml`, as the keys of its section. To write an expected file, run this module with the sample's path,
and check what it wrote against the sample by eye.
"""

import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import msgspec
import pytest

from tieout.engines.duck import open_duck
from tieout.money import Currency, trimmed
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads

FOLDER = Path(__file__).parent / "samples"
SAMPLES = sorted(path for path in FOLDER.glob("*/*") if path.suffix not in (".expected", ".toml"))
ROWS = {
    "entry": "select line, account, kind, date, amount, currency, fee, party_name, text, reference from source_entries",
    "order": "select line, id, day, status, amount, currency, tax from source_orders",
    "parts": "select line, tax_country, tax_lines::text, lines::text from source_orders where len(lines) > 0",
    "invoice": "select line, number, customer, issued, total, currency, tax, open_amount, status from source_invoices",
    "service": "select line, number, first_day, last_day, weight from source_services",
    "stripe invoice": "select line, id, number, customer, country, status, issued_at, currency, total, tax, "
    "amount_due, starting_balance, charge, paid_at, voided_at, uncollectible_at, service_starts_at, service_ends_at "
    "from source_stripe_invoices",
    "advance": "select line, customer, day, total, currency, open_amount from source_advances",
    "left": "select line, reason from left_rows",
}


def beside(sample, ending):
    return sample.with_name(sample.name + ending)


def as_text(*cells):
    shown = ("" if cell is None else str(trimmed(cell) if isinstance(cell, Decimal) else cell) for cell in cells)
    return " | ".join(shown).rstrip(" |")


def what_it_gives(sample):
    settings_file = beside(sample, ".toml")
    settings = tomllib.loads(settings_file.read_text(encoding="utf-8")) if settings_file.exists() else {}
    with open_duck() as engine:
        intake = Intake(engine, {sample.name: msgspec.convert(settings, SourceSettings)}, Currency("EUR", 2))
        readings = read_downloads([TableFile(sample.name, sample)], intake, [*SALES_SOURCES, *OTHER_SOURCES])
        lines = [as_text("layout", reading.table) for reading in readings]
        for name, query in ROWS.items():
            lines += [as_text(name, *row) for row in engine.rows(f"{query} order by all")]
    for statement in intake.statements:
        for name, end in ("opening", statement.opening), ("closing", statement.closing):
            if end:
                lines.append(as_text(name, end.line, statement.account, end.day, end.amount, statement.currency))
    for ledger in intake.trial_balances:
        for code, name, type_, balance, line in ledger.lines:
            lines.append(as_text("ledger", line, ledger.day, code, name, type_, balance))
    return lines


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.relative_to(FOLDER).as_posix())
def test_a_sample_gives_its_expected_rows(sample):
    assert what_it_gives(sample) == beside(sample, ".expected").read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    for given in map(Path, sys.argv[1:]):
        beside(given, ".expected").write_text("\n".join(what_it_gives(given)) + "\n", encoding="utf-8")
