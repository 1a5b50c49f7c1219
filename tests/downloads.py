"""Downloads as a close reads them: what their sources handed over."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from tieout.books.all_sources import build_sales_alone
from tieout.engines.duck import open_duck
from tieout.errors import InputError
from tieout.money import Currency
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads

QUERIES = {
    "cash": "from taken_entries where moves_balance order by file, line, batch",
    "revenue": "select *, sale_id as order_id from collected order by file, line, batch",
    "sales": "from sales order by file, line, row_order",
    "left_rows": "from left_rows order by file, line, batch",
}


@dataclass
class Handed:
    tables: dict
    statements: list
    caveats: list
    warnings: list

    def rows(self, table, columns, **having):
        """Each row as its cells with spaces between, in the files' order."""
        rows = [row for row in self.tables[table] if having.items() <= row.items()]
        return [" ".join(_shown(row[name]) for name in columns.split()) for row in rows]

    def cash(self, columns, **having):
        return self.rows("cash", columns, **having)

    def revenue(self, columns, **having):
        return self.rows("revenue", columns, **having)


def handed(*contents, settings=(), names=()):
    """Read files of that text or those bytes, called 1.csv, 2.csv and so on. `settings` are by position, from 1."""
    names = names or [f"{number}.csv" for number, _ in enumerate(contents, 1)]
    for name, content in zip(names, contents, strict=True):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    by_name = {name: SourceSettings(**dict(settings).get(number, {})) for number, name in enumerate(names, 1)}
    with open_duck() as engine:
        intake = Intake(engine, by_name, Currency("EUR", 2))
        read_downloads([TableFile(name, Path(name)) for name in names], intake, [*SALES_SOURCES, *OTHER_SOURCES])
        tables = {}
        build_sales_alone(intake)
        for table, query in QUERIES.items():
            columns = [row[0] for row in engine.rows(f"describe {query}")]
            rows = engine.rows(query)
            tables[table] = [dict(zip(columns, row, strict=True)) for row in rows]
        warnings = [doubt.text for doubt in intake.doubts + intake.cash_doubts]
        return Handed(tables, intake.statements, intake.caveats + intake.cash_caveats, warnings)


def refused(*contents, **options):
    with pytest.raises(InputError) as caught:
        handed(*contents, **options)
    return str(caught.value)


def without(text, *names):
    """A table with no quotes, less those columns."""
    rows = [line.split(",") for line in text.splitlines()]
    kept = [at for at, name in enumerate(rows[0]) if name not in names]
    return "\n".join(",".join(row[at] for at in kept) for row in rows)


def _shown(cell):
    return "-" if cell is None else f"{cell.normalize():f}" if hasattr(cell, "normalize") else str(cell)
