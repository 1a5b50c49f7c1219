"""Find a table's header below any title rows, and match its names to our columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain

from tieout.currencies import CURRENCIES
from tieout.reading.schema import Column, Schema
from tieout.settings import TableSettings

MAX_COLUMNS = 2000

Line = tuple[int, list[str]]
"""A row's cells, after the line on which it starts."""


@dataclass(frozen=True)
class Header:
    schema: Schema
    line: int
    names: list[str]
    candidates: dict[str, list[int]]  # Where each of our columns could be.
    missing: list[Column]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column: found[0] for column, found in self.candidates.items()}

    @property
    def is_complete(self) -> bool:
        return bool(self.candidates) and not self.missing

    @property
    def missing_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.missing)

    @property
    def is_own_output(self) -> bool:
        return bool(self.schema.own_output_mark) and self.schema.own_output_mark in self.names

    def name_of(self, column: str) -> str:
        return self.names[self.candidates[column][0]] if column in self.candidates else column


def cell_at(cells: Sequence[str], position: int | None) -> str:
    """A row's cell. It is blank where the row is too short, or there is no such column."""
    return cells[position] if position is not None and position < len(cells) else ""


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@cache
def _plain_names(names: str) -> tuple[str, ...]:
    return tuple(map(plain_name, names.split()))


def header_words(cells: list[str]) -> list[str]:
    """A row as it compares with a header: plain names, less the blank cells at its end."""
    words = [plain_name(cell) or cell for cell in cells]
    while words and not words[-1]:
        words.pop()
    return words


def match_header(line: int, names: list[str], schema: Schema, settings: TableSettings) -> Header:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(plain_name(name) or name, []).append(position)
    chosen = {}
    for our_name, its_name in settings.columns.items():
        if isinstance(its_name, int):
            chosen[our_name] = [its_name - 1] if its_name <= len(names) else []
        elif its_name:
            exact = [position for position, name in enumerate(names) if name == its_name]
            chosen[our_name] = exact or positions.get(plain_name(its_name), [])
    taken = {position for found in chosen.values() for position in found}
    candidates, missing = {}, []
    for column in schema.columns:
        if column.name in settings.columns:
            found = chosen.get(column.name, [])
        else:
            by_other_names = [at for name in _plain_names(column.other_names) for at in positions.get(name, [])]
            found = sorted(set(positions.get(plain_name(column.name)) or by_other_names) - taken)
        if found:
            candidates[column.name] = found
            taken.update(found if len(found) == 1 else ())  # One column is not read as two.
        elif column.name in chosen or (column.required and column.name not in settings.defaults):
            missing.append(column)
    header = Header(schema, line, names, candidates, missing)
    return _widened(header, positions) if schema.wide_columns else header


def _widened(header: Header, positions: dict[str, list[int]]) -> Header:
    """The header of a wide table, whose columns are its key and any number that fit a pattern."""
    schema = header.schema
    codes = sorted({name.lower() for name in header.names if re.fullmatch(schema.wide_columns, name)})
    others = [plain_name(name) for name in header.names if name and name.lower() not in codes]
    # Beside several currencies a further column is a remark, unless it gives them another base.
    allows_remarks = sum(code.upper() in CURRENCIES for code in codes) >= 3 and "base" not in "".join(others)
    if len(others) > 1 and not allows_remarks:
        return replace(header, candidates={}, missing=list(schema.columns))
    added = {f"{code}_units": positions[code] for code in codes if f"{code}_units" not in header.candidates}
    schema = replace(schema, columns=(*schema.columns, *(Column(name, "rate") for name in added)))
    return replace(header, schema=schema, candidates=header.candidates | added)


def best_header(head: Iterable[Line], schemas: Sequence[Schema], settings: TableSettings) -> Header:
    """The first row that has all of a schema's columns, or else the one that has most."""
    first, *others = [row for row in head if any(row[1])] or [(1, [])]
    headers = []
    for line, cells in chain([first], _naming_a_column(others, schemas, settings)):
        headers.append(max((match_header(line, cells, schema, settings) for schema in schemas), key=fit))
        if headers[-1].is_complete:
            break
    return max(headers, key=fit)


def _naming_a_column(rows: Iterable[Line], schemas: Sequence[Schema], settings: TableSettings) -> Iterator[Line]:
    """Pass over the rows of data, which are most of a file's head and slow to match."""
    columns = [column for schema in schemas for column in schema.columns]
    known = {name for column in columns for name in _plain_names(f"{column.name} {column.other_names}")}
    known.update(plain_name(str(name)) for name in settings.columns.values() if name)
    wide = [re.compile(schema.wide_columns) for schema in schemas if schema.wide_columns]
    shapes = set()  # A cell such as EUR may be a column's name. Rows that have the same ones fit equally well.
    for line, cells in rows:
        has_a_name = not known.isdisjoint(map(plain_name, filter(None, cells)))
        if any(_may_head_a_wide_table(cells, pattern) for pattern in wide):
            yield line, cells
        elif has_a_name and (shape := tuple(cell if plain_name(cell) in known else "" for cell in cells)) not in shapes:
            shapes.add(shape)
            yield line, cells


def _may_head_a_wide_table(cells: list[str], pattern: re.Pattern[str]) -> bool:
    """Unlike a row of data, which has a currency or two among many other cells."""
    codes = sum(1 for cell in cells if pattern.fullmatch(cell))
    return codes >= 3 or (codes > 0 and sum(map(bool, cells)) <= codes + 1)


def fit(header: Header) -> tuple[bool, int]:
    """What makes one header better than another."""
    return header.is_complete, len(header.candidates)
