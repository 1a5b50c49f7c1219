"""A bank's table as it is opened, with the settings that fit it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import msgspec

from tieout.doubts import Doubt
from tieout.errors import InputError, Location, Problem
from tieout.reading.forms import Form, form_of
from tieout.reading.headers import Line, header_words
from tieout.reading.local_parts import ParquetPart, StreamedPart
from tieout.reading.part import Reading, TableFile, read_head
from tieout.reading.schema import DOWNLOAD, Column, Schema
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reading.text import separators_in, start_of, text_rows
from tieout.settings import ShapeSettings, SourceSettings
from tieout.sources.bank.statements import UNNAMED
from tieout.sources.bank.table_causes import Cause, Keys, Option, UnclearError
from tieout.sources.bank.table_cells import NO_FIGURE, dates_in
from tieout.sources.bank.table_header import (
    NAMES,
    Roles,
    TableHeader,
    find_header,
    named_roles,
    names_date_and_amount,
    positions_of,
)
from tieout.sources.bank.table_words import plain
from tieout.sources.downloads import fits_pattern
from tieout.sources.intake import Intake

MONEY = ("amount", "debit", "credit")
WORDS = ("party", "payer", "payee", "text", "reference")


# Enough to find the sheet of a workbook.
_OUTLINE = Schema(
    DOWNLOAD,
    (
        Column("date", "text", " ".join(NAMES["date"])),
        Column("text", "text", " ".join(name for role in WORDS for name in NAMES[role])),
    ),
)


@dataclass(eq=False, slots=True)
class LineRow:
    """A booked line."""

    line: int
    cells: list[str]
    date: str
    more_text: list[str]
    has_own_date: bool = True  # A paper statement gives a date once a day.


@dataclass(frozen=True, eq=False)
class Table:
    file: TableFile
    reading: Reading
    header: TableHeader
    rows: Callable[[], list[Line]]
    doubts: list[Doubt]
    own_settings: SourceSettings  # Those that go by the file's name.
    shapes: Sequence[ShapeSettings]  # Every [[bank_tables]] of the settings, whether it fits or not.
    company_currency: str
    roles: Roles = field(default_factory=dict)  # Empty as it is opened. `with_columns` gives a copy that has them.
    account: str = ""  # As it or the settings name it. Blank until its rows are sorted.
    shares_its_shape: bool = False  # With another account.

    @cached_property
    def shape(self) -> Keys:
        """What the settings know a bank's files by: their header, or with none what each column holds."""
        names = self.header.names
        return {"header": names[: len(header_words(names))]} if any(names) else {"cells": self.header.kinds}

    @cached_property
    def sections(self) -> list[SourceSettings]:
        """The settings that fit it. The later wins."""
        without_signs = partial(msgspec.structs.replace, positive=None, balance=None)
        fitting = filter(self._fits, self.shapes)
        return [
            *(without_signs(shape) if self._is_for_another(shape) else shape for shape in fitting),
            self.own_settings,
        ]

    @property
    def may_have_anothers_signs(self) -> bool:
        """Whether the settings give signs for its shape, and none that are known to be for its account."""
        with_signs = [shape for shape in self.shapes if self._fits(shape) and (shape.positive or shape.balance)]
        return bool(with_signs) and not (self.settings.positive or self.settings.balance)

    @property
    def has_signs_by_name(self) -> bool:
        by_name = [section for section in self.sections if not isinstance(section, ShapeSettings) or section.files]
        return any(section.positive or section.balance for section in by_name)

    @cached_property
    def settings(self) -> SourceSettings:
        unset, merged = msgspec.structs.asdict(SourceSettings()), Keys()
        for section in self.sections:
            merged = united(
                merged, {key: getattr(section, key) for key in unset if getattr(section, key) != unset[key]}
            )
        return SourceSettings(**merged)

    @property
    def usual_currency(self) -> str:
        return self.settings.defaults.get("currency", self.company_currency).upper()

    @cached_property
    def named_roles(self) -> Roles:
        """The roles that the settings and the headers give, with no look at the content."""
        return named_roles(self.header.names, self.settings.columns)

    def titles(self) -> list[Line]:
        """The rows above the header."""
        top = self.header.top
        return [(line, cells) for line, cells in self.rows() if line < top]

    def body(self) -> list[Line]:
        """The rows below the header."""
        return [(line, cells) for line, cells in self.rows() if line > self.header.line]

    def with_answer(self, section: Keys) -> "Table":
        """The table as if this section had been added to the settings."""
        return replace(self, shapes=[*self.shapes, msgspec.convert(section, ShapeSettings)])

    def cell(self, cells: list[str], role: str) -> str:
        """The first of the role's cells. Only `amount` has more, where each currency has a column."""
        for position in self.roles.get(role, ()):
            if position < len(cells) and cells[position]:
                return cells[position]
        return ""

    def cells(self, cells: list[str], *roles: str) -> list[str]:
        """The cells of those roles that are filled in, from left to right."""
        positions = sorted(positions_of(self.roles, *roles))
        return [cells[position] for position in positions if position < len(cells) and cells[position]]

    def figures(self, cells: list[str], *roles: str) -> list[str]:
        """The same, without the dashes that stand for no figure."""
        return [cell for cell in self.cells(cells, *roles) if cell not in NO_FIGURE]

    def balance_of(self, cells: list[str]) -> str:
        balance = self.cell(cells, "balance")
        return "" if balance in NO_FIGURE else balance

    def date_of(self, cells: list[str]) -> str:
        return serial_spelt_out(self.cell(cells, "date"))

    def is_dated(self, cells: list[str]) -> bool:
        return bool(dates_in(self.date_of(cells)))

    def label_of(self, cells: list[str]) -> str:
        """A row's words, without the dates and numbers that change from one download to the next."""
        words = " ".join(self.cells(cells, *WORDS, "words", "type")).split()
        return " ".join(word for word in words if not any(map(str.isdigit, word)))

    def kind_given(self, cells: list[str]) -> str:
        """What the settings say that a row with these words is, if they do."""
        kinds = self.settings.rows.items()
        return next((kind for label, kind in kinds if plain(label) == plain(self.label_of(cells))), "")

    def name_at(self, position: int) -> str | int:
        """What the settings call a column: its name, or its position if that does not tell it from the others."""
        names = header_words(self.header.names)
        is_clear = position < len(names) and names[position].isalnum() and names.count(names[position]) == 1
        return self.header.names[position] if is_clear else position + 1

    def problem(self, line: int, found: str, remedy: str = "", role: str = "") -> Problem:
        column = str(self.name_at(self.roles[role][0])) if role in self.roles else ""
        return Problem.at(Location(self.reading.file, line), found, remedy, column)

    def error(self, line: int, found: str, remedy: str, role: str = "") -> InputError:
        return InputError(self.problem(line, found, remedy, role))

    def unclear(self, cause: Cause, line: int, options: Sequence[Option], *facts: str, role: str = "") -> UnclearError:
        return UnclearError(cause, self.problem(line, cause.format(*facts), role=role), options)

    def _is_for_another(self, shape: ShapeSettings) -> bool:
        if shape.for_account is None:
            return self.shares_its_shape and not shape.files
        return plain(shape.for_account) != plain(self.account or UNNAMED)

    def _fits(self, shape: ShapeSettings) -> bool:
        if shape.files and not fits_pattern(self.file.name, shape.files):
            return False
        if shape.header is not None:
            return any(self.header.names) and header_words(shape.header) == header_words(self.header.names)
        return not any(self.header.names) and self.header.may_hold(shape.cells or [])


def united(keys: Mapping[str, Any], later: Mapping[str, Any]) -> Keys:
    """Both lots of settings. Those that are tables, such as `columns`, are united too."""
    tables = {key: keys[key] | later[key] for key in keys.keys() & later.keys() if isinstance(keys[key], dict)}
    return {**keys, **later, **tables}


def is_text(file: TableFile) -> bool:
    return bool(file.path and form_of(file.path) is Form.TEXT)


def open_table(file: TableFile, intake: Intake) -> Table | None:
    """The file as a table, if it has the header of one, or rows with a date and a figure."""
    settings, doubts = intake.settings_of(file), []
    readings: list[tuple[Reading, Callable[[], Iterator[Line]]]] = []
    if is_text(file):
        path, encoding = intake.files.as_utf8(file, file.section(), settings)
        for separator in separators_in(start_of(path)):
            reading = Reading(file.name, "text", encoding=encoding, separator=separator)
            readings.append((reading, partial(text_rows, path, file.name, separator)))
    else:
        part = intake.files.open_part(file, [_OUTLINE], settings)
        assert isinstance(part, StreamedPart | ParquetPart)
        readings, doubts = [(Reading(part.reading.file, part.reading.format), part.rows)], part.doubts
    tables = []
    for reading, rows in readings:
        if header := find_header(read_head(rows())[0], settings.columns):
            all_rows = cache(partial(_listed, rows))
            tables.append(Table(file, reading, header, all_rows, doubts, settings, intake.shapes, intake.currency.code))
            if names_date_and_amount(named_roles(header.names, settings.columns, by_position=False)):
                return tables[-1]
    return max(tables, key=lambda table: (len(table.header.rows), len(table.header.names)), default=None)


def _listed(rows: Callable[[], Iterator[Line]]) -> list[Line]:
    return list(rows())
