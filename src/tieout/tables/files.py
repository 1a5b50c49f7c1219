"""Parts that are files on this machine, loaded into DuckDB."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tieout.engines.duck import Duck, UnfitError, UnreadableError, parquet, read_csv
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, Problems, RunError, shown
from tieout.settings import TableSettings
from tieout.tables.amounts import TYPED
from tieout.tables.body import data_rows, no_key, row_width, skip_titles, spill_columns
from tieout.tables.find import Source, empty_file
from tieout.tables.headers import Header, Line, best_header, paste, plain
from tieout.tables.part import HEAD_ROWS, LINES_PER_PART, Part, Reading, Select, as_text
from tieout.tables.schema import TABLES, Schema
from tieout.tables.text import MAX_ROW, PADDING, SEPARATORS, as_utf8, survey, text_rows
from tieout.tables.workbook import Number, Sheet, sheet_names


def open_part(engine: Duck, source: Source, schemas: Sequence[Schema], settings: TableSettings) -> Part:
    try:
        if not source.path.stat().st_size:
            raise empty_file(source.name)
        opener = {".xlsx": _open_sheet, ".parquet": _ParquetPart}.get(source.path.suffix.lower(), _TextPart)
        return opener(engine, source, schemas, settings)
    except OSError as error:
        if error.filename and Path(error.filename) == source.path:
            remedy = "Check its path and permissions, and close it in other programs."
            raise InputError(Problem(source.name, f"cannot be read ({error.strerror})", remedy)) from None
        raise


class _StreamedPart(Part):
    """A part whose rows pass through Python once, into a tidy copy that DuckDB then reads."""

    def __init__(self, engine: Duck, reading: Reading, header: Header, rows: Callable[[], Iterator[Line]]) -> None:
        self._engine, self._rows, self._head = engine, rows, _head(rows())[0]
        super().__init__(reading, header, [cells for line, cells in self._head if line > header.line])

    def store(self, name: str, number: int, select: Select, problems: Problems) -> None:
        copy, used = self._engine.scratch_file(), sorted(set(self.header.positions.values()))
        amounts = {self.header.positions.get(column.name) for column in self.header.schema.of_kind("amount")}
        typed = [at for at in used if at in amounts] if self.reading.format == "xlsx" else []
        with copy.open("w", encoding="utf-8", newline="") as file, problems.collecting():
            write = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow
            for line, cells in data_rows(self, self._rows(), problems):
                for at in typed:
                    cells[at] = TYPED + cells[at] if isinstance(cells[at], Number) and "." in cells[at] else cells[at]
                write([line, *[cells[at] for at in used]])
                self.reading.rows += 1
        source = read_csv(copy, ["line", *(f"c{at}" for at in used)], ",", 0)
        self._engine.create_table(f"{name}_cells", select(source, "", "line"))
        self._name(name, number, "cast(line as bigint)", "* exclude (line)")
        copy.unlink()

    def _name(self, name: str, number: int, line: str, cells: str) -> None:
        self._engine.create_view(name, _placed(name, self.reading.file, number, line, cells))


class _TextPart(_StreamedPart):
    """A text file. DuckDB reads it directly, in parallel, when every line under the header is one row of data."""

    def __init__(self, engine: Duck, source: Source, schemas: Sequence[Schema], settings: TableSettings) -> None:
        self._path, encoding = as_utf8(source.path, source.name, engine.scratch_file)
        with self._path.open(encoding="utf-8-sig") as text:
            declared = re.match('"?sep=(.)', text.readline(20), re.IGNORECASE)
        separators = [declared[1]] if declared and declared[1] in SEPARATORS else SEPARATORS
        heads = {each: _head(text_rows(self._path, source.name, each)) for each in separators}
        headers = {each: best_header(head, schemas, settings) for each, (head, _) in heads.items()}
        self._separator = max(headers, key=lambda each: (headers[each].fit, len(headers[each].names)))
        if not headers[self._separator].fit[0] and (broken := heads[self._separator][1]):
            raise broken
        reading = Reading(source.name, "text", encoding=encoding, separator=self._separator)
        super().__init__(
            engine, reading, headers[self._separator], lambda: text_rows(self._path, source.name, self._separator)
        )

    def store(self, name: str, number: int, select: Select, problems: Problems) -> None:
        with suppress(UnreadableError):
            if self._store_directly(name, number, select):
                return skip_titles(self, self._head, problems)
        return super().store(name, number, select, problems)

    def _store_directly(self, name: str, number: int, select: Select) -> bool:
        header, width = self.header, row_width(self.header, self.sample)
        is_tidy = width <= len(header.names) and all(header.names[at] for at in spill_columns(header))
        surveyed = survey(self._path, self._separator, width, header.line) if is_tidy else None
        if not surveyed:
            return False
        rows, padding = surveyed
        source = read_csv(self._path, [f"c{at}" for at in range(width)], self._separator, header.line, MAX_ROW)
        _keep_cells(self._engine, name, select, source, padding)
        stored, *odd = self._engine.count_rows(
            f"{name}_cells", ["true", f"{header.schema.key.name} is null", *no_key(header)]
        )
        if stored != rows or any(odd):
            return False
        self.reading.rows = rows
        self._name(name, number, f"rowid + {header.line + 1}", "*")
        return True

    def has_quoted_point(self, amounts: set[str]) -> bool:
        with self._path.open(encoding="utf-8") as text:
            return any(cell.strip(PADDING) in amounts for line in text for cell in line.split('"')[1::2])


class _ParquetPart(Part):
    """A Parquet file. A row's line is its position, from 1."""

    def __init__(self, engine: Duck, source: Source, schemas: Sequence[Schema], settings: TableSettings) -> None:
        self._engine, self._path = engine, source.path
        try:
            columns = [row[:2] for row in engine.rows(f"describe from {parquet(source.path)}")]
        except RunError as error:
            raise _not_parquet(source.name, error) from None
        header = best_header([(0, [name.strip(PADDING) for name, _ in columns])], schemas, settings)
        super().__init__(Reading(source.name, "parquet"), header, [])
        self.numbers = {at for at, (_, kind) in enumerate(columns) if re.match("DECIMAL|DOUBLE|FLOAT", kind)}

    def store(self, name: str, number: int, select: Select, problems: Problems) -> None:
        used = set(self.header.positions.values())
        cells = ", ".join(f"{as_text(f'#{at + 1}', is_fractional=at in self.numbers)} as c{at}" for at in used)
        try:
            _keep_cells(self._engine, name, select, f"(select {cells} from {parquet(self._path)})", PADDING)
        except UnreadableError as error:
            raise _not_parquet(self.reading.file, error) from None
        self._engine.create_view(name, _placed(name, self.reading.file, number, "rowid + 1", "*"))
        self.reading.rows = self._engine.one_row(f"select count(*) from {parquet(self._path)}")[0]


def _open_sheet(engine: Duck, source: Source, schemas: Sequence[Schema], settings: TableSettings) -> Part:
    """The sheet that was chosen, or else the only one with the table's columns."""
    names = [source.sheet] if source.sheet else sheet_names(source.path, source.name)
    others = {plain(schema.name) for schema in TABLES} - {plain(schemas[0].name)}
    names = [name for name in names if plain(name) not in others] or names
    parts = {}
    for name in names:
        label = replace(source, sheet=name).label if source.sheet or len(names) > 1 else source.name
        sheet = Sheet(source.path, label, name)
        header = best_header(_head(sheet.rows())[0], schemas, settings)
        parts[name] = _StreamedPart(engine, Reading(label, "xlsx"), header, sheet.rows)
    if len(fitting := [name for name, part in parts.items() if _nearly_fits(part.header)]) > 1:
        found = f"sheets {' and '.join(map(shown, fitting))} could each be {schemas[0].name}"
        raise InputError(Problem(source.name, found, paste(schemas[0].name, "sheet", fitting[0])))
    return max(parts.values(), key=lambda part: part.header.fit)


def _nearly_fits(header: Header) -> bool:
    return header.fit[0] or (len(header.missing) == 1 and len(header.candidates) >= 3)


def _head(rows: Iterator[Line]) -> tuple[list[Line], InputError | None]:
    """The first rows, as far as they can be read. A fault among them is met again when all rows are read."""
    head: list[Line] = []
    try:
        head.extend(islice(rows, HEAD_ROWS))
    except InputError as error:
        return head, error
    return head, None


def _keep_cells(engine: Duck, name: str, select: Select, cells: str, padding: str) -> None:
    try:
        engine.create_table_in_order(f"{name}_cells", select(cells, padding, is_compact=True))
    except UnfitError:
        engine.create_table_in_order(f"{name}_cells", select(cells, padding))


def _placed(name: str, file: str, number: int, line: str, cells: str) -> str:
    place = f"{line} + {number * LINES_PER_PART}"
    return f"select {literal(file)} as file, {line} as line, {place} as place, {cells} from {name}_cells"


def _not_parquet(file: str, error: Exception) -> InputError:
    return InputError(Problem(file, f"is not a readable Parquet file ({error})", "Export it again."))
