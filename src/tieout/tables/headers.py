"""Find a table's header below any title rows, and match its names to our columns."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tieout.errors import InputError, Problem, shown
from tieout.settings import TableSettings
from tieout.tables.schema import Column, Schema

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
    def fit(self) -> tuple[bool, int]:
        return bool(self.candidates) and not self.missing, len(self.candidates)

    def name_of(self, column: str) -> str:
        return self.names[self.candidates[column][0]] if column in self.candidates else column


def plain(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def paste(table: str, key: str, value: object) -> str:
    """The remedy for a problem that a setting decides."""
    return f"In tieout.toml, under [{table}], put: {key} = {toml(value)}"


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def match_header(line: int, names: list[str], schema: Schema, settings: TableSettings) -> Header:
    places: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        places.setdefault(plain(name) or name, []).append(index)
    chosen = {
        column: [index for index, name in enumerate(names) if name == given] or places.get(plain(given), [])
        for column, given in settings.columns.items()
        if given
    }
    candidates, missing = {}, []
    for column in schema.columns:
        if column.name in settings.columns:
            found = chosen.get(column.name, [])
        else:
            others = [index for name in column.also.split() for index in places.get(plain(name), [])]
            found = places.get(plain(column.name)) or others
            found = sorted({index for index in found if not any(index in each for each in chosen.values())})
        if found:
            candidates[column.name] = found
        elif column.name in chosen or (column.required and column.name not in settings.defaults):
            missing.append(column)
    if schema.further:
        codes = sorted({name.lower() for name in names if re.fullmatch(schema.further, name)})
        if sum(name.lower() not in codes for name in names if name) > 1:  # More than its key.
            return Header(schema, line, names, {}, list(schema.columns))
        further = {f"{code}_units": places[code] for code in codes if f"{code}_units" not in candidates}
        candidates |= further
        schema = replace(schema, columns=(*schema.columns, *(Column(name, "text") for name in further)))
    return Header(schema, line, names, candidates, missing)


def best_header(head: Iterable[Line], schemas: Sequence[Schema], settings: TableSettings) -> Header:
    """The first row that has all of a schema's columns, or else the one that has most."""
    headers = [
        max((match_header(line, cells, schema, settings) for schema in schemas), key=lambda header: header.fit)
        for line, cells in [row for row in head if any(row[1])] or [(1, [])]
    ]
    return next((header for header in headers if header.fit[0]), max(headers, key=lambda header: header.fit))


def rival_columns(file: str, header: Header, settings: TableSettings, *, needs_dates: bool) -> Iterator[str]:
    """Warnings where `amount` was taken though the file also has `chargeback_amount`, and the like."""
    table = header.schema.name
    for column in header.schema.of_kind("amount", "status", "date"):
        name, taken = column.name, header.name_of(column.name)
        if name not in header.candidates or name in settings.columns or (column.kind == "date" and not needs_dates):
            continue
        closer = {plain(table[:-1] + name), plain("dispute" + name)} & set(map(plain, column.also.split()))
        for rival in header.names:
            if plain(rival) in closer and rival != taken:
                remedy = f"{paste(table, 'columns', {name: rival})} (or {shown(taken)}) to choose"
                yield f"{file}: {shown(taken)} was read, and not {shown(rival)}. {remedy}"


def check_header(file: str, header: Header, settings: TableSettings, *, needs_dates: bool) -> None:
    where, table = f"{file}:{header.line}", header.schema.name
    if len(header.names) > MAX_COLUMNS:
        raise InputError(Problem(where, f"more than {MAX_COLUMNS:,} columns", "Export only the columns needed."))
    problems = []
    names = ", ".join(shown(name) for name in header.names[:12] if name) or "nothing"
    for column in header.missing:
        wanted = settings.columns.get(column.name) or column.name
        remedy = paste(table, "columns", settings.columns | {column.name: "its name in the file"})
        if column.kind in ("currency", "status"):
            usual = "USD" if column.kind == "currency" else header.schema.statuses[0]
            remedy += f" or, if all rows are alike: defaults = {toml(settings.defaults | {column.name: usual})}"
        problems.append(Problem(where, f"no column {shown(wanted)} among {names}", remedy))
    for name, found in header.candidates.items():
        if len(found) > 1 and (name != "date" or needs_dates):
            rivals = [header.names[index] for index in found]
            remedy = paste(table, "columns", settings.columns | {name: rivals[0]})
            remedy = remedy if len(set(rivals)) == len(rivals) else "Rename or remove one."
            problems.append(Problem(where, f"{' or '.join(map(shown, rivals))} could be {name}", remedy))
    if problems:
        raise InputError(*problems)
