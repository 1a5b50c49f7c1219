"""Parts that Spark's executors read: Parquet, or plain UTF-8 comma-separated files, wherever Spark can reach."""

import csv
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from tieout.engines.spark import Spark, reason, unglobbed
from tieout.errors import MAX_SHOWN, InputError, Location, Problem, Problems, shown
from tieout.reading.arrow_zones import SCHEMA_KEY, zones_in_file
from tieout.reading.body import not_a_key
from tieout.reading.cells import CellTypes, parquet_text
from tieout.reading.folders import InputFolder, LocalFolder
from tieout.reading.habits import Habits, observe
from tieout.reading.headers import Header, best_header
from tieout.reading.part import HEAD_ROWS, LINES_PER_FILE, Part, Reading, TableFile, empty_file, not_parquet
from tieout.reading.partitions import FolderCell, folder_cells, folder_columns
from tieout.reading.schema import Schema
from tieout.reading.text import MAX_ROW, PADDING
from tieout.settings import TableSettings

_CONVERT = (
    "Spark reads Parquet, or UTF-8 comma-separated files with the header on line 1 and then one row to a line. "
    "Convert it, or leave out --engine spark."
)
_CELL = '(?: *+"(?:[^"]++|"")*+"|(?! *")[^,]*+)'
_CSV = {"escape": '"', "ignoreLeadingWhiteSpace": "true"}


class LakeFolder(InputFolder):
    """A folder as Hadoop sees it."""

    def __init__(self, engine: Spark, location: str) -> None:
        session: Any = engine.session
        self._engine, self.location = engine, location
        self._new_path = session._jvm.org.apache.hadoop.fs.Path
        folder = self._new_path(location if "://" in location else f"file:{Path(location).absolute().as_posix()}")
        self._store = folder.getFileSystem(session._jsparkSession.sessionState().newHadoopConf())
        if not self._store.isDirectory(folder):
            raise InputError(Problem(location, "no such folder", "Name the folder of the tables with --in."))
        self._prefix = self._store.makeQualified(folder).toString().rstrip("/") + "/"

    def entries(self, name: str = "") -> dict[str, bool]:
        if root := self.path(""):  # Hadoop would pass over a broken link, and so over a part.
            return LocalFolder(root).entries(name)
        statuses = self._store.listStatus(self._new_path(self._prefix + name))
        return {status.getPath().getName(): status.isDirectory() for status in statuses}

    def sheets(self, name: str) -> dict[str, bool]:
        raise _other_form(name)

    def path(self, name: str) -> Path | None:
        if "://" not in self.location:
            return Path(self.location, name)
        uri = self._new_path(self._prefix + name).toUri()
        return Path(url2pathname(uri.getRawPath())) if uri.getScheme() == "file" else None

    def open_parts(self, files: Sequence[TableFile], schemas: Sequence[Schema], settings: TableSettings) -> list[Part]:
        """One part for all the Parquet files, and one for all the text files that share a header."""
        uris = {}
        for file in files:
            path = self._new_path(self._prefix + file.name)
            if not (size := self._store.getFileStatus(path).getLen()):
                raise empty_file(file.name)
            self._engine.expect_bytes(size)
            if file.name.rpartition("/")[2].startswith("_"):
                raise InputError(Problem(file.name, "would be passed over by Spark", "Take the _ off its name."))
            if not file.name.lower().endswith((".csv", ".txt", ".parquet")):
                raise _other_form(file.name)
            uris[file.name] = path.toUri().toString()
        parts: list[_LakePart] = []
        for is_parquet, opener in (True, _parquet_parts), (False, _text_parts):
            paths = [unglobbed(self._prefix + name) for name in uris if name.lower().endswith(".parquet") == is_parquet]
            parts += opener(self._engine, uris, paths, schemas, settings) if paths else []
        cells = {file.name: file.folder_cells for file in files}
        for part in parts:
            part.add_folder_columns(cells, settings)
        return list(parts)


class _LakePart(Part):
    """Files with one header. `cells` has `file`, `line`, `row_order` and c0, c1... `lines` are a text file's."""

    def __init__(
        self, engine: Spark, files: list[str], reading: Reading, header: Header, habits: Habits, cells: DataFrame,
        lines: DataFrame | None = None,
    ) -> None:  # fmt: skip
        super().__init__(reading, header, lambda: habits)
        self._engine, self._files, self._cells, self._lines = engine, files, cells, lines
        self.texts: dict[int, str] = {}  # SQL for the text of each cell that is not text already.

    def add_folder_columns(self, cells: dict[str, tuple[FolderCell, ...]], settings: TableSettings) -> None:
        """Join to the rows what each file's folders say, which `cells` has."""
        first = self._files[0]
        for file in self._files:
            if [cell.column for cell in cells[file]] != [cell.column for cell in cells[first]]:
                remedy = "Partition all the parts alike, or leave out --engine spark."
                raise InputError(Problem(file, f"has other columns in its folders' names than {first}", remedy))
            self.add_folder_cells(file, cells[file], settings)
        if positions := list(self.folders[first].values):
            columns = dict.fromkeys(["file", *(f"c{position}" for position in positions)], "varchar")
            rows = ((file, *folders.values.values()) for file, folders in self.folders.items())
            self._engine.load_rows("folder_cells", columns, rows)
            self._cells = self._cells.join(self._engine.lookup_table("folder_cells"), "file")

    def shape(self) -> Hashable:
        return self  # It is many files already.

    @classmethod
    def store(cls, parts: Sequence[Self], name: str, types: CellTypes, problems: Problems) -> list[str]:
        (part,) = parts
        part._cells.createOrReplaceTempView(f"{name}_raw")
        texts = ", ".join(f"{part.texts.get(at, f'c{at}')} as c{at}" for at in set(part.header.positions.values()))
        rows = f"(select file, line, row_order, {texts} from {name}_raw) as texts"
        part._engine.create_table(name, types.query(rows, lambda _: PADDING, "file, line, row_order"))
        if part._lines:
            query = f"select file, line from {name} where {' or '.join(not_a_key(part.header))} order by row_order"
            found, more = part._engine.first_rows(query)
            if found:
                what = "a Total row or a second header"
                raise InputError(*(Problem.at(Location(*row), what, _CONVERT) for row in found), more=more)
        return [f"select {part.number} as part, * from {name}"]

    def has_quoted_point(self, amounts: set[str]) -> bool:
        quoted = sql.regexp_extract_all("value", sql.lit('" *([^"]*?) *"'))
        return bool(self._lines and self._lines.where(sql.arrays_overlap(quoted, sql.lit(sorted(amounts)))).head())


def _parquet_parts(
    engine: Spark, uris: dict[str, str], paths: list[str], schemas: Sequence[Schema], settings: TableSettings
) -> Iterator[_LakePart]:
    names = [name for name in uris if name.lower().endswith(".parquet")]
    label = _label(names)
    try:
        frame = engine.session.read.option("mergeSchema", "true").parquet(*paths)
    except (PySparkException, Py4JError) as error:
        raise not_parquet(label, reason(error)) from None
    fields = frame.schema.fields
    moments = [field.name for field in fields if isinstance(field.dataType, types.TimestampType)]
    zones = _zones(engine, uris[names[0]], label) if moments else {}
    cells = []
    for position, field in enumerate(fields):
        cell = sql.col(f"`{field.name.replace('`', '``')}`")
        cells.append((_text_in_zone(cell, zones[field.name]) if field.name in zones else cell).alias(f"c{position}"))
    rows = frame.select(*cells, *_split(), (sql.col("_metadata.row_index") + 1).alias("offset"))
    splits = rows.groupBy("uri", "start").count().collect()
    located = _located(engine, uris, rows, [(uri, start, 0) for uri, start, _ in splits])
    header = best_header([(0, [field.name.strip(PADDING) for field in fields])], schemas, settings)
    numbers = {at for at, field in enumerate(fields) if isinstance(field.dataType, types.FractionalType)}
    reading = Reading(label, "parquet", rows=sum(count for _, _, count in splits))
    part = _LakePart(engine, names, reading, header, observe(header, [], settings, numbers), located)
    part.narrow_floats = [at for at, field in enumerate(fields) if isinstance(field.dataType, types.FloatType)]
    for position, field in enumerate(fields):
        is_utc = field.name in moments and field.name not in zones
        part.texts[position] = parquet_text(f"c{position}", is_fractional=position in numbers, is_utc=is_utc)
    yield part


def _zones(engine: Spark, uri: str, label: str) -> dict[str, str]:
    """By column, the zones other than UTC that a Parquet file's writer gave to its timestamps."""
    session: Any = engine.session
    apache, settings = session._jvm.org.apache, session._jsparkSession.sessionState().newHadoopConf()
    path = apache.hadoop.fs.Path(session._jvm.java.net.URI(uri))
    reader = apache.parquet.hadoop.ParquetFileReader.open(
        apache.parquet.hadoop.util.HadoopInputFile.fromPath(path, settings)
    )
    with closing(reader):
        schema = reader.getFileMetaData().getKeyValueMetaData().get(SCHEMA_KEY)
    try:
        return zones_in_file(schema) if schema else {}
    except ValueError as error:
        raise not_parquet(label, error) from None


def _text_in_zone(moment: Column, zone: str) -> Column:
    """The moment as a clock in that zone shows it, such as 2024-11-01 00:30:00+01:00."""
    local, clock = sql.from_utc_timestamp(moment, zone), "yyyy-MM-dd HH:mm:ss"
    seconds = sql.unix_seconds(local) - sql.unix_seconds(moment)
    offset = sql.date_format(sql.timestamp_seconds(sql.abs(seconds)), "HH:mm")
    return sql.concat(sql.date_format(local, clock), sql.when(seconds < 0, "-").otherwise("+"), offset)


def _text_parts(
    engine: Spark, uris: dict[str, str], paths: list[str], schemas: Sequence[Schema], settings: TableSettings
) -> Iterator[_LakePart]:
    # Ids rise by one within a split of a file, so each split's first id and size give every line its number.
    text = engine.computed(
        engine.session.read.text(paths).select("value", *_split(), sql.monotonically_increasing_id().alias("offset"))
    )
    shifts, before = [], defaultdict[str, int](int)
    for uri, start, first, size in sorted(
        text.groupBy("uri", "start").agg(sql.min("offset"), sql.count("*")).collect()
    ):
        shifts.append((uri, start, before[uri] + 1 - first))
        before[uri] += size
    lines = _located(engine, uris, text, shifts)
    by_header = defaultdict[str, list[str]](list)
    for file, first_line in (
        lines.where("line = 1").orderBy("row_order").select("file", sql.make_valid_utf8("value")).collect()
    ):
        by_header[first_line].append(file)
    for first_line, names in by_header.items():
        header = best_header([(1, _cells(first_line))], schemas, settings)
        whole = folder_columns(header, folder_cells(names[0]), settings).header
        if len(header.candidates) < 2 and not whole.is_complete:
            raise InputError(Problem.at(Location(names[0], 1), f"{shown(first_line)} is not a plain header", _CONVERT))
        body = lines.where(sql.col("file").isin(names) & (sql.col("line") > 1))
        yield _text_part(engine, names, header, body, settings)


def _text_part(engine: Spark, names: list[str], header: Header, lines: DataFrame, settings: TableSettings) -> _LakePart:
    width, value = len(header.names), sql.col("value")
    is_blank = value.rlike(r'^(?:[\s,]|"")*+$')
    is_plain = value.rlike(f"^{_CELL}(?:,{_CELL}){{{width - 1}}}$") & sql.is_valid_utf8(value)
    is_odd = ~is_blank & ~(is_plain & (sql.octet_length(value) <= MAX_ROW) & ~value.contains("\0"))
    count, blank, odd = lines.agg(sql.count("*"), sql.count_if(is_blank), sql.count_if(is_odd)).collect()[0]
    if odd:
        first = lines.where(is_odd).orderBy("row_order").select("file", "line").head(MAX_SHOWN)
        found = f"is not a plain UTF-8 row of {width} cells"
        raise InputError(
            *(Problem.at(Location(file, line), found, _CONVERT) for file, line in first), more=odd - len(first)
        )
    rows = lines.where(~is_blank)
    parsed = sql.from_csv(value, ", ".join(f"c{at} string" for at in range(width)), _CSV).alias("cells")
    reading = Reading(_label(names), "text", encoding="UTF-8", separator=",", rows=count - blank)
    reading.skipped = {"blank": blank} if blank else {}
    habits = observe(header, [_cells(row.value) for row in rows.orderBy("row_order").head(HEAD_ROWS - 1)], settings)
    cells = rows.select("*", parsed).select("file", "line", "row_order", "cells.*")
    return _LakePart(engine, names, reading, header, habits, cells, lines=rows)


def _split() -> list[Any]:
    return [sql.col("_metadata.file_path").alias("uri"), sql.col("_metadata.file_block_start").alias("start")]


def _located(engine: Spark, uris: dict[str, str], rows: DataFrame, shifts: list[tuple[str, int, int]]) -> DataFrame:
    """Give rows their `file`, `line` and `row_order`. A line is the row's `offset` plus the shift of its split."""
    files = {_path_of(uri): (name, number * LINES_PER_FILE) for number, (name, uri) in enumerate(uris.items())}
    columns = {"uri": "varchar", "start": "bigint", "shift": "bigint", "file": "varchar", "base": "bigint"}
    engine.load_rows("splits", columns, ((uri, start, shift, *files[_path_of(uri)]) for uri, start, shift in shifts))
    line = sql.col("offset") + sql.col("shift")
    joined = rows.join(engine.lookup_table("splits"), ["uri", "start"])
    return joined.withColumns({"line": line, "row_order": line + sql.col("base")})


def _path_of(uri: str) -> str:
    return unquote(urlsplit(uri).path)


def _cells(line: str) -> list[str]:
    cells = next(csv.reader([line[: csv.field_size_limit()].replace("\0", "?")], skipinitialspace=True), [])
    return [cell.strip(PADDING) for cell in cells]


def _label(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def _other_form(name: str) -> InputError:
    return InputError(Problem(name, "is not a form that Spark reads here", _CONVERT))
