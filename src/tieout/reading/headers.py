"""Find a table's header below any title rows, and match its names to our columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tieout.errors import InputError, Problem, shown
from tieout.money import reporting_currency
from tieout.reading.currencies import CURRENCIES
from tieout.reading.schema import Column, Schema
from tieout.settings import TableSettings, as_toml, setting_advice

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
    def is_own_output(self) -> bool:
        return bool(self.schema.own_output_mark) and self.schema.own_output_mark in self.names

    def name_of(self, column: str) -> str:
        return self.names[self.candidates[column][0]] if column in self.candidates else column


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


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
        if its_name:
            exact = [position for position, name in enumerate(names) if name == its_name]
            chosen[our_name] = exact or positions.get(plain_name(its_name), [])
    taken = {position for found in chosen.values() for position in found}
    candidates, missing = {}, []
    for column in schema.columns:
        if column.name in settings.columns:
            found = chosen.get(column.name, [])
        else:
            by_other_names = [at for name in column.other_names.split() for at in positions.get(plain_name(name), [])]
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
    headers = []
    for line, cells in [row for row in head if any(row[1])] or [(1, [])]:
        headers.append(max((match_header(line, cells, schema, settings) for schema in schemas), key=fit))
        if headers[-1].is_complete:
            break
    return max(headers, key=fit)


def fit(header: Header) -> tuple[bool, int]:
    """What makes one header better than another."""
    return header.is_complete, len(header.candidates)


def rival_columns(file: str, header: Header, settings: TableSettings, *, needs_dates: bool) -> Iterator[str]:
    """Warnings where `amount` was taken though the file also has `chargeback_amount`, and the like."""
    table = header.schema.name
    for column in header.schema.of_type("amount", "status", "date"):
        name, taken = column.name, header.name_of(column.name)
        if name not in header.candidates or name in settings.columns or (column.type == "date" and not needs_dates):
            continue
        closer = {plain_name(table[:-1] + name), plain_name("dispute" + name)} & set(
            map(plain_name, column.other_names.split())
        )
        for rival in header.names:
            if plain_name(rival) in closer and rival != taken:
                advice = setting_advice(table, "columns", settings.columns | {name: rival})
                yield f"{file}: {shown(taken)} was read, and not {shown(rival)}. {advice} (or {shown(taken)}) to choose"


def check_header(file: str, header: Header, settings: TableSettings, *, needs_dates: bool) -> None:
    where, table = f"{file}:{header.line}", header.schema.name
    if len(header.names) > MAX_COLUMNS:
        raise InputError(Problem(where, f"more than {MAX_COLUMNS:,} columns", "Export only the columns needed."))
    problems = []
    names = ", ".join(shown(name) for name in header.names[:12] if name) or "nothing"
    for column in header.missing:
        wanted = settings.columns.get(column.name) or column.name
        remedy = setting_advice(table, "columns", settings.columns | {column.name: "its name in the file"})
        if column.type in ("currency", "status"):
            usual = reporting_currency().code if column.type == "currency" else header.schema.statuses[0]
            usual = "its code" if column == header.schema.key else usual  # A series of rates is never of that.
            remedy += f" or, if all rows are alike: defaults = {as_toml(settings.defaults | {column.name: usual})}"
        problems.append(Problem(where, f"no column {shown(wanted)} among {names}", remedy))
    for name, found in header.candidates.items():
        if len(found) > 1 and (name != "date" or needs_dates):
            rivals = [header.names[index] for index in found]
            remedy = setting_advice(table, "columns", settings.columns | {name: rivals[0]})
            remedy = remedy if len(set(rivals)) == len(rivals) else "Rename or remove one."
            problems.append(Problem(where, f"{' or '.join(map(shown, rivals))} could be {name}", remedy))
    if problems:
        raise InputError(*problems)
