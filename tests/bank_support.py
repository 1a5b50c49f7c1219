"""What the bank's readers hand over for some files."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pytest

from tieout.engines.duck import open_duck
from tieout.errors import InputError
from tieout.model.decisions import Decision
from tieout.model.keys import digest_of
from tieout.money import Currency, trimmed
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings, load_settings
from tieout.sources.intake import Intake
from tieout.sources.lines_in_use import LinesInUse
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads

IBAN = "DE02120300000000202051"


class Row(NamedTuple):
    account: str
    id: str
    day: str
    amount: str
    currency: str
    party: str | None
    party_account: str | None
    text: str | None
    reference: str | None
    is_reversal: bool
    at: str


class Read:
    def __init__(self, intake, readings):
        columns = "account, id, date, amount, currency, party_name, party_account, text, reference, is_reversal"
        rows = intake.engine.rows(f"select {columns}, file || ':' || line from source_entries order by row_order, line")
        self.rows = [row._replace(amount=str(trimmed(row.amount))) for row in map(Row._make, rows)]
        self.left = dict(intake.engine.rows("select reason, count(*) from left_rows group by 1"))
        self.statements, self.readings = intake.statements, readings
        self.warnings, self.caveats = intake.warnings, intake.caveats
        by_id = {(row.account, row.id): (row.day, row.amount) for row in self.rows}
        assert len(by_id) == len(self.rows)
        for statement in self.statements:
            for line in statement.lines:
                assert by_id[statement.account, line.id] == (str(line.day), str(trimmed(line.amount)))

    def each(self, name):
        return [getattr(row, name) for row in self.rows]

    @property
    def balances(self):
        ends = [(each.opening, each.closing) for each in self.statements]
        return [tuple(end and str(trimmed(end.amount)) for end in pair) for pair in ends]


def read(*files, settings=None, decided=(), pasted="", **for_all):
    """A file is a path, or its text or bytes, which are then saved as 1.txt, 2.txt and so on.

    `decided` are rows of an earlier reading, on which there are decisions. `pasted` are sections of tieout.toml.
    """
    paths = [file if isinstance(file, Path) else Path(f"{number}.txt") for number, file in enumerate(files, 1)]
    for path, file in zip(paths, files, strict=True):
        if path is not file:
            path.write_bytes(file if isinstance(file, bytes) else file.encode())
    by_name = {path.name: SourceSettings(**for_all, **(settings or {}).get(path.name, {})) for path in paths}
    with open_duck() as engine:
        intake = Intake(engine, by_name, Currency("EUR", 2))
        intake.shapes = load_settings(Path(), tomllib.loads(pasted))[0].bank_tables
        keys = [f"line-{digest_of((row.account, row.id), Decimal(row.amount), row.currency)}" for row in decided]
        intake.lines_in_use = LinesInUse(engine, [Decision("accept", key, "", "A", "Seen", 2) for key in keys])
        return Read(
            intake,
            read_downloads([TableFile(path.name, path) for path in paths], intake, [*SALES_SOURCES, *OTHER_SOURCES]),
        )


def refusal(*files, **settings):
    with pytest.raises(InputError) as caught:
        read(*files, **settings)
    return str(caught.value)
