"""How DuckDB loads local files: many at once, and past Python wherever they are tidy."""

import csv
import glob
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Self

from tieout.engines.duck import Duck, UnfitError, UnreadableError, parquet, read_csv
from tieout.engines.sql import Value, literal, literals
from tieout.errors import Problems, RunError
from tieout.reading.amounts import TYPED
from tieout.reading.arrow_zones import SCHEMA_KEY, text_in_zone, zones_in_file
from tieout.reading.body import data_rows, not_a_key, skip_titles
from tieout.reading.cells import CellTypes, Padding, parquet_text
from tieout.reading.habits import observe, spill_positions
from tieout.reading.headers import Header, Line, best_header
from tieout.reading.part import HEAD_ROWS, LINES_PER_FILE, Part, Reading, not_parquet
from tieout.reading.schema import Schema
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reading.text import MAX_ROW, PADDING, TidyFile, as_tidy_file, text_rows
from tieout.reading.workbook import Number
from tieout.settings import TableSettings

Rows = Callable[[], Iterator[Line]]


class StreamedPart(Part):
    """A part whose rows pass through Python once, into a tidy copy that DuckDB then reads."""

    def __init__(
        self, engine: Duck, reading: Reading, header: Header, head: list[Line], settings: TableSettings, rows: Rows
    ) -> None:
        self._below_header = [row for line, row in head if line > header.line]
        super().__init__(reading, header, partial(observe, header, self._below_header, settings))
        self.engine, self.rows = engine, rows
        self.title_rows = [(line, row) for line, row in head if line < header.line]

    @classmethod
    def store(cls, parts: Sequence[Self], name: str, types: CellTypes, problems: Problems) -> list[str]:
        engine, used = parts[0].engine, _own_positions(parts[0])
        copy = engine.scratch_file()
        with copy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            for index, part in enumerate(parts):
                with problems.collecting():
                    writer.writerows([index, *row] for row in part._used_cells(used, problems))
        texts = read_csv([copy], ["in_file", "on_line", *(f"c{position}" for position in used)], ",", 0)
        cells = f"(select cast(in_file as integer) as file_index, cast(on_line as bigint) as line, * from {texts})"
        cells = _with_folder_cells(parts, cells, "file_index, line")
        engine.create_table(name, types.query(cells, lambda _: "", "file_index, line"))
        copy.unlink()
        return [f"select {_location(parts, 'line')}, * exclude (line) from {name}"]

    def first_rows(self) -> list[list[str]]:
        return [cells for cells in self._below_header if any(cells)]

    def _used_cells(self, used: list[int], problems: Problems) -> Iterator[list[Value]]:
        amounts = [self.header.positions.get(column.name) for column in self.header.schema.of_type("amount")]
        may_be_numbers = [position for position in used if position in amounts and self.reading.format == "xlsx"]
        dates = [self.header.positions.get(column.name) for column in self.header.schema.of_type("date")]
        may_be_serials = [position for position in used if position in dates and self.reading.format == "xlsx"]
        for line, cells in data_rows(self, self.rows(), problems):
            for position in may_be_serials:  # Only here is the workbook's calendar known.
                cells[position] = serial_spelt_out(cells[position])
            for position in may_be_numbers:
                if isinstance(cells[position], Number) and "." in cells[position]:
                    cells[position] = TYPED + cells[position]
            self.reading.rows += 1
            yield [line, *[cells[position] for position in used]]


class TextPart(StreamedPart):
    """A text file. DuckDB reads it directly, in parallel, when each line under the header is a row of data or blank."""

    def __init__(
        self, engine: Duck, reading: Reading, header: Header, head: list[Line], settings: TableSettings,
        path: Path, separator: str,
    ) -> None:  # fmt: skip
        super().__init__(engine, reading, header, head, settings, partial(text_rows, path, reading.file, separator))
        self.path, self.separator = path, separator
        self._tidy: Future[TidyFile | None] | None = None

    def look_ahead(self, worker: Executor) -> None:
        self._tidy = worker.submit(copy_context().run, self._as_tidy_file)

    def shape(self) -> Hashable:
        return super().shape(), self.separator, self.header.line

    @classmethod
    def store(cls, parts: Sequence[Self], name: str, types: CellTypes, problems: Problems) -> list[str]:
        by_line_end: dict[bytes, dict[Self, TidyFile]] = defaultdict(dict)
        for part in parts:
            if tidy := part._tidy.result() if part._tidy else part._as_tidy_file():
                by_line_end[tidy.line_end][part] = tidy
        queries, untidy = [], dict.fromkeys(parts)
        for number, tidy_files in enumerate(by_line_end.values()):
            query, stored = cls._store_directly(tidy_files, f"{name}_tidy_{number}", types)
            queries += [query] if stored else []
            for part in stored:
                part.reading.rows = tidy_files[part].rows
                skip_titles(part, part.title_rows, problems)
                for _ in tidy_files[part].blank_lines:
                    part.reading.skip("blank")
                del untidy[part]
        return queries + (super().store(list(untidy), name, types, problems) if untidy else [])

    def has_quoted_point(self, amounts: set[str]) -> bool:
        with self.path.open(encoding="utf-8") as text:
            return any(cell.strip(PADDING) in amounts for line in text for cell in line.split('"')[1::2])

    def _as_tidy_file(self) -> TidyFile | None:
        header, width = self.own_header, self.habits.row_width
        if width > len(header.names) or not all(header.names[position] for position in spill_positions(header)):
            return None
        return as_tidy_file(self.path, self.separator, width, header.line)

    @classmethod
    def _store_directly(cls, files: dict[Self, TidyFile], name: str, types: CellTypes) -> tuple[str, list[Self]]:
        """A query for the rows, and the parts that it has: not those that prove to hold a Total or a second header."""
        parts = list(files)
        engine, header = parts[0].engine, parts[0].header
        columns = [f"c{position}" for position in range(types.habits.row_width)]
        cells = read_csv([part.path for part in parts], columns, parts[0].separator, header.line, MAX_ROW)
        cells = _with_folder_cells(parts, cells)
        padding = partial(_padding_in, list(files.values()))
        try:
            first_rowids, counts = _store_in_order(engine, name, types, cells, padding, len(parts))
        except UnreadableError:
            return "", []
        conditions = [f"{header.schema.key.name} is null", *not_a_key(header)]
        query = " union ".join(f"select file_index from {name} where {condition}" for condition in conditions)
        odd = {index for (index,) in engine.rows(query)}
        odd |= {index for index, part in enumerate(parts) if counts[index] != files[part].rows}
        line = f"rowid + {_by_file([header.line + 1 - first for first in first_rowids])}"
        if len(odd) == len(parts):
            engine.execute(f"drop table {name}")
            return "", []
        if any(file.blank_lines for file in files.values()):
            _store_lines(engine, name, line, first_rowids, [file.blank_lines for file in files.values()])
            line = "on_line"
        query = f"select {_location(parts, line)}, * from {name}"
        if odd:
            query += f" where file_index not in {literals(odd)}"
        return query, [part for index, part in enumerate(parts) if index not in odd]


class ParquetPart(Part):
    """A Parquet file. A row's line is its position, from 1."""

    def __init__(self, engine: Duck, name: str, path: Path, schemas: Sequence[Schema], settings: TableSettings) -> None:
        try:
            self._columns = tuple(row[:2] for row in engine.rows(f"describe from {parquet(path)}"))
            (rows,) = engine.one_row(f"select count(*) from {parquet(path)}")
            self._in_utc = _unmarked_utc_positions(engine, path, self._columns)
            self._zones = _zones(engine, path, self._columns)
        except (RunError, ValueError) as error:
            raise not_parquet(name, error) from None
        self._engine, self._path = engine, path
        self._numbers = {at for at, (_, type_) in enumerate(self._columns) if re.match("DECIMAL|DOUBLE|FLOAT", type_)}
        header = best_header([(0, [title.strip(PADDING) for title, _ in self._columns])], schemas, settings)
        observe_habits = partial(observe, header, [], settings, self._numbers)
        super().__init__(Reading(name, "parquet", rows=rows), header, observe_habits)
        self.narrow_floats = [at for at, (_, type_) in enumerate(self._columns) if type_ == "FLOAT"]

    def shape(self) -> Hashable:
        return super().shape(), self._columns, self._in_utc, tuple(self._zones.items())

    @classmethod
    def store(cls, parts: Sequence[Self], name: str, types: CellTypes, problems: Problems) -> list[str]:
        first = parts[0]
        texts = [f"{first._text(position)} as c{position}" for position in _own_positions(first)]
        files = parquet(*(part._path for part in parts))
        cells = _with_folder_cells(parts, f"(select {', '.join(['file_index', *texts])} from {files})")
        try:
            first_rowids, _ = _store_in_order(first._engine, name, types, cells, lambda _: PADDING, len(parts))
        except UnreadableError as error:
            if len(parts) == 1:
                raise not_parquet(first.reading.file, error) from None
            # One at a time, to name the damaged one.
            return [query for part in parts for query in cls.store([part], f"{name}_{part.number}", types, problems)]
        line = f"rowid + {_by_file([1 - rowid for rowid in first_rowids])}"
        return [f"select {_location(parts, line)}, * from {name}"]

    def first_rows(self) -> list[list[str]]:
        texts = ", ".join(map(self._text, range(len(self._columns))))
        rows = self._engine.rows(f"select {texts} from {parquet(self._path)} limit {HEAD_ROWS}")
        return [[cell or "" for cell in row] for row in rows]

    def rows(self) -> Iterator[Line]:
        """The header and all rows as text, for a table that is small enough to be read in Python."""
        yield 0, self.own_header.names
        texts = ", ".join(map(self._text, range(len(self._columns))))
        rows = list(self._engine.rows(f"select {texts} from {parquet(self._path)} order by file_row_number"))
        for line, row in enumerate(rows, 1):
            yield line, [(cell or "").strip(PADDING) for cell in row]
        self.refuse_narrow_floats(range(len(self._columns)))  # Last, so that a look at the first rows still knows it.

    def _text(self, position: int) -> str:
        if position in self._zones:
            return text_in_zone(f"#{position + 1}", self._zones[position])
        return parquet_text(
            f"#{position + 1}", is_fractional=position in self._numbers, is_utc=position in self._in_utc
        )


def _padding_in(files: Sequence[TidyFile], position: int) -> str:
    """Past a file's own columns stand those that its folders give, which have none."""
    found = set[str]().union(*(file.padding[position] for file in files if position < len(file.padding)))
    return "".join(sorted(found))


def _zones(engine: Duck, path: Path, columns: Sequence[tuple[str, str]]) -> dict[int, str]:
    """By position, the zones other than UTC that the file's writer gave to its timestamps."""
    moments = {name: at for at, (name, type_) in enumerate(columns) if re.match("TIMESTAMP.*(ZONE|TZ)", type_)}
    metadata = f"parquet_kv_metadata({literal(glob.escape(str(path.absolute())))})"
    schemas = list(engine.rows(f"select value from {metadata} where key = {literal(SCHEMA_KEY)}")) if moments else []
    zones = zones_in_file(schemas[0][0]) if schemas else {}
    return {position: zones[name] for name, position in moments.items() if name in zones}


def _unmarked_utc_positions(engine: Duck, path: Path, columns: Sequence[tuple[str, str]]) -> frozenset[int]:
    """The timestamps that are in UTC, though DuckDB gives them no zone: Spark's INT96, and those of older writers."""
    zoneless = {at: name for at, (name, type_) in enumerate(columns) if re.fullmatch("TIMESTAMP(_[A-Z]+)?", type_)}
    if not zoneless:
        return frozenset()
    schema = f"parquet_schema({literal(glob.escape(str(path.absolute())))})"
    local = {name for (name,) in engine.rows(f"select name from {schema} where logical_type like '%AdjustedToUTC=0%'")}
    return frozenset(at for at, name in zoneless.items() if name not in local)


def _store_in_order(
    engine: Duck, name: str, types: CellTypes, cells: str, padding: Padding, file_count: int
) -> tuple[list[int], list[int]]:
    """Store the rows of several files in their order. Gives each file's first `rowid`, and its number of rows."""
    index_type = "tinyint" if file_count < 2**7 else "integer"  # As it is read, it takes eight bytes of each row.
    cells = f"(select * replace (cast(file_index as {index_type}) as file_index) from {cells})"
    try:
        engine.create_table_in_order(name, types.query(cells, padding, "file_index", is_compact=types.may_be_compact))
    except UnfitError:
        engine.create_table_in_order(name, types.query(cells, padding, "file_index"))
    first_rowids, counts = [0] * file_count, [0] * file_count
    for index, first, count in engine.rows(f"select file_index, min(rowid), count(*) from {name} group by file_index"):
        first_rowids[index], counts[index] = first, count
    return first_rowids, counts


def _store_lines(engine: Duck, name: str, line: str, first_rowids: list[int], blank_lines: list[list[int]]) -> None:
    """Give the table a column `on_line`: `line`, and one more for each blank line above the row in its file."""
    shifts: dict[tuple[int, int], int] = {}
    for index, blanks in enumerate(blank_lines):
        shifts |= {(index, first_rowids[index] + rows_above): shift for shift, rows_above in enumerate(blanks, 1)}
    columns = dict.fromkeys(["in_file", "from_rowid", "shift"], "bigint")
    engine.load_rows(f"{name}_shifts", columns, ((*start, shift) for start, shift in shifts.items()))
    rows = f"(select rowid as position, {line} as unshifted, * from {name})"
    engine.create_table(
        name,
        "select unshifted + coalesce(shift, 0) as on_line, rows.* exclude (position, unshifted) "
        f"from {rows} as rows asof left join {name}_shifts on file_index = in_file and position >= from_rowid",
    )


def _own_positions(part: Part) -> list[int]:
    """Where the columns that are read stand in the file itself."""
    return sorted({position for position in part.header.positions.values() if position < len(part.own_header.names)})


def _with_folder_cells(parts: Sequence[Part], cells: str, carried: str = "file_index") -> str:
    """SQL for the `carried` columns of `cells`, the cells that are read, and those that each part's folders give."""
    values = [part.folders[part.reading.file].values for part in parts]
    added = [
        f"nullif({_by_file([of_file[position] for of_file in values])}, '') as c{position}"
        for position in values[0]
        if position in parts[0].header.positions.values()
    ]
    own = [f"c{position}" for position in _own_positions(parts[0])]
    return f"(select {', '.join([carried, *own, *added])} from {cells})"


def _location(parts: Sequence[Part], line: str) -> str:
    """SQL for `part`, `file`, `line` and `row_order`, over rows whose `file_index` says which of `parts` has them."""
    number, file = _by_file([part.number for part in parts]), _by_file([part.reading.file for part in parts])
    return f"{number} as part, {file} as file, {line} as line, {line} + {number} * {LINES_PER_FILE} as row_order"


def _by_file(values: Sequence[Value]) -> str:
    return (
        literal(values[0])
        if len(values) == 1
        else f"[{', '.join(map(literal, values))}][cast(file_index as bigint) + 1]"
    )
