"""Parts that Spark's executors read: Parquet, or plain UTF-8 comma-separated files, wherever Spark can reach."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, types
from pyspark.sql import functions as sql

from tieout.engines.spark import Spark, reason, unglobbed
from tieout.errors import MAX_SHOWN, InputError, Problem, Problems, shown
from tieout.settings import TableSettings
from tieout.tables.body import no_key
from tieout.tables.find import (
    check_candidates,
    empty_file,
    empty_folder,
    in_name_order,
    is_hidden,
    is_named,
    is_table_file,
    lookalikes,
)
from tieout.tables.headers import Header, best_header
from tieout.tables.load import OpenParts
from tieout.tables.loading import Loading
from tieout.tables.part import HEAD_ROWS, LINES_PER_PART, Part, Reading, Select, as_text
from tieout.tables.schema import Schema
from tieout.tables.text import MAX_ROW, PADDING

_CONVERT = (
    "Spark reads Parquet, or UTF-8 comma-separated files with the header on line 1 and then one row to a line. "
    "Convert it, or leave out --engine spark."
)
_CELL = '(?: *+"(?:[^"]++|"")*+"|(?! *")[^,]*+)'
_CSV = {"escape": '"', "ignoreLeadingWhiteSpace": "true"}


def lake_parts(engine: Spark, location: str, note_input: Callable[[Path], None]) -> OpenParts:
    def open_parts(schemas: Sequence[Schema], loading: Loading) -> list[Part]:
        settings = loading.settings
        files = _find(engine, location, schemas[0].name, settings, loading.warnings)
        for name, file in files.items():
            if file.getPath().toUri().getScheme() == "file":
                note_input(Path(location, name) if "://" not in location else _local(file))
            if not file.getLen():
                raise empty_file(name)
            if name.rpartition("/")[2].startswith("_"):
                raise InputError(Problem(name, "would be passed over by Spark", "Take the _ off its name."))
            if not name.lower().endswith((".csv", ".txt", ".parquet")):
                raise InputError(Problem(name, "is not a form that Spark reads here", _CONVERT))
        parts: list[Part] = []
        for is_parquet, opener in (True, _parquet_parts), (False, _text_parts):
            if chosen := [file for name, file in files.items() if name.lower().endswith(".parquet") == is_parquet]:
                parts += opener(
                    engine, files, [unglobbed(file.getPath().toString()) for file in chosen], schemas, settings
                )
        return parts

    return open_parts


class _LakePart(Part):
    """Files with one header. `cells` has `file`, `line`, `place`, and the cells as `c0`, `c1`..."""

    def __init__(self, engine: Spark, reading: Reading, header: Header, cells: DataFrame) -> None:
        used = set(header.positions.values())
        super().__init__(reading, header, [])
        self._engine, self._cells = engine, cells
        self.texts = {at: f"c{at}" for at in used}  # SQL for each used cell's text.
        self.lines: DataFrame | None = None

    def store(self, name: str, number: int, select: Select, problems: Problems) -> None:
        self._cells.createOrReplaceTempView(f"{name}_raw")
        texts = ", ".join(f"{text} as c{at}" for at, text in self.texts.items())
        rows = f"(select file, line, place, {texts} from {name}_raw) as texts"
        self._engine.create_table(name, select(rows, PADDING, "file, line, place"))
        query = f"select file, line from {name} where {' or '.join(no_key(self.header))} order by place"
        found, more = self._engine.first_rows(query) if self.lines else ([], 0)
        if found:
            problems_ = (Problem(f"{file}:{line}", "a Total row or a second header", _CONVERT) for file, line in found)
            raise InputError(*problems_, more=more)

    def has_quoted_point(self, amounts: set[str]) -> bool:
        quoted = sql.regexp_extract_all("value", sql.lit('" *([^"]*?) *"'))
        return bool(self.lines and self.lines.where(sql.arrays_overlap(quoted, sql.lit(sorted(amounts)))).head())


def _parquet_parts(
    engine: Spark, files: dict[str, Any], paths: list[str], schemas: Sequence[Schema], settings: TableSettings
) -> Iterator[Part]:
    label = _label([name for name in files if name.lower().endswith(".parquet")])
    try:
        frame = engine.session.read.option("mergeSchema", "true").parquet(*paths)
    except (PySparkException, Py4JError) as error:
        raise InputError(
            Problem(label, f"is not a readable Parquet file ({reason(error)})", "Export it again.")
        ) from None
    fields = frame.schema.fields
    cells = [sql.col(f"`{field.name.replace('`', '``')}`").alias(f"c{at}") for at, field in enumerate(fields)]
    rows = frame.select(*cells, *_split(), (sql.col("_metadata.row_index") + 1).alias("offset"))
    splits = rows.groupBy("uri", "start").count().collect()
    placed = _placed(engine, files, rows, [(uri, start, 0) for uri, start, _ in splits])
    header = best_header([(0, [field.name.strip(PADDING) for field in fields])], schemas, settings)
    part = _LakePart(engine, Reading(label, "parquet", rows=sum(split[2] for split in splits)), header, placed)
    part.numbers = {at for at, field in enumerate(fields) if isinstance(field.dataType, types.FractionalType)}
    for at in part.texts:
        zone = " || '+00'" if isinstance(fields[at].dataType, types.TimestampType) else ""
        part.texts[at] = as_text(f"c{at}", is_fractional=at in part.numbers) + zone
    yield part


def _text_parts(
    engine: Spark, files: dict[str, Any], paths: list[str], schemas: Sequence[Schema], settings: TableSettings
) -> Iterator[Part]:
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
    lines = _placed(engine, files, text, shifts)
    by_header = defaultdict[str, list[str]](list)
    for file, first_line in (
        lines.where("line = 1").orderBy("place").select("file", sql.make_valid_utf8("value")).collect()
    ):
        by_header[first_line].append(file)
    for first_line, names in by_header.items():
        header = best_header([(1, _cells(first_line))], schemas, settings)
        if len(header.candidates) < 2 and not header.fit[0]:
            raise InputError(Problem(f"{names[0]}:1", f"{shown(first_line)} is not a plain header", _CONVERT))
        yield _text_part(engine, names, header, lines.where(sql.col("file").isin(names) & (sql.col("line") > 1)))


def _text_part(engine: Spark, names: list[str], header: Header, lines: DataFrame) -> Part:
    width, value = len(header.names), sql.col("value")
    is_blank = value.rlike(r'^(?:[\s,]|"")*+$')
    is_plain = value.rlike(f"^{_CELL}(?:,{_CELL}){{{width - 1}}}$") & sql.is_valid_utf8(value)
    is_odd = ~is_blank & ~(is_plain & (sql.octet_length(value) <= MAX_ROW) & ~value.contains("\0"))
    count, blank, odd = lines.agg(sql.count("*"), sql.count_if(is_blank), sql.count_if(is_odd)).collect()[0]
    if odd:
        first = lines.where(is_odd).orderBy("place").select("file", "line").head(MAX_SHOWN)
        found = f"is not a plain UTF-8 row of {width} cells"
        raise InputError(*(Problem(f"{file}:{line}", found, _CONVERT) for file, line in first), more=odd - len(first))
    rows = lines.where(~is_blank)
    parsed = sql.from_csv(value, ", ".join(f"c{at} string" for at in range(width)), _CSV).alias("cells")
    reading = Reading(_label(names), "text", encoding="UTF-8", separator=",", rows=count - blank)
    reading.skipped = {"blank": blank} if blank else {}
    part = _LakePart(engine, reading, header, rows.select("*", parsed).select("file", "line", "place", "cells.*"))
    part.sample = [_cells(row.value) for row in rows.orderBy("place").head(HEAD_ROWS - 1)]
    part.lines = rows
    return part


def _find(engine: Spark, location: str, table: str, settings: TableSettings, warnings: list[str]) -> dict[str, Any]:
    """Hadoop's status of each of a table's files, by its name within the input folder, in reading order."""
    session: Any = engine.session
    path = session._jvm.org.apache.hadoop.fs.Path
    folder = path(location if "://" in location else f"file:{Path(location).absolute().as_posix()}")
    store = folder.getFileSystem(session._jsparkSession.sessionState().newHadoopConf())
    if not store.isDirectory(folder):
        raise InputError(Problem(location, "no such folder", "Name the folder of the tables with --in."))
    prefix = store.makeQualified(folder).toString().rstrip("/") + "/"

    def named(statuses: Any) -> dict[str, Any]:
        found = {each.getPath().toString().removeprefix(prefix): each for each in statuses or ()}
        return {name: found[name] for name in in_name_order(found) if not is_hidden(name.rpartition("/")[2])}

    def leaves(statuses: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, each in statuses.items():
            if each.isFile():
                yield name, each
            elif inside := named(store.listStatus(each.getPath())):
                yield from leaves(inside)
            else:
                raise empty_folder(name)

    if settings.file:
        pattern = unglobbed(settings.file) if store.exists(path(prefix + settings.file)) else settings.file
        found = named(store.globStatus(path(unglobbed(prefix) + pattern)))
        candidates = [settings.file] if found else []
    else:
        entries = named(store.listStatus(folder))
        found = {
            name: each
            for name, each in entries.items()
            if is_named(name, table) and (each.isDirectory() or is_table_file(name))
        }
        candidates = list(found)
        warnings += lookalikes(table, filter(is_table_file, entries), settings)
        books = [name for name in entries if name.lower().endswith(".xlsx") and not is_named(name, table)]
        if not found and books and not settings.absent and table != "fx_rates":
            raise InputError(Problem(location, f"no {table} table, unless it is in {shown(books[0])}", _CONVERT))
    check_candidates(location, table, candidates, settings)
    return dict(leaves(found))


def _split() -> list[Any]:
    return [sql.col("_metadata.file_path").alias("uri"), sql.col("_metadata.file_block_start").alias("start")]


def _placed(engine: Spark, files: dict[str, Any], rows: DataFrame, shifts: list[tuple[str, int, int]]) -> DataFrame:
    """Give rows their `file`, `line` and `place`. A line is the row's `offset` plus the shift of its split."""
    known = {
        file.getPath().toUri().getPath(): (name, at * LINES_PER_PART) for at, (name, file) in enumerate(files.items())
    }
    columns = {"uri": "varchar", "start": "bigint", "shift": "bigint", "file": "varchar", "base": "bigint"}
    engine.load_rows("splits", columns, ((*each, *known[unquote(urlsplit(each[0]).path)]) for each in shifts))
    line = sql.col("offset") + sql.col("shift")
    joined = rows.join(sql.broadcast(engine.session.table("splits")), ["uri", "start"])
    return joined.withColumns({"line": line, "place": line + sql.col("base")})


def _cells(line: str) -> list[str]:
    cells = next(csv.reader([line[: csv.field_size_limit()].replace("\0", "?")], skipinitialspace=True), [])
    return [cell.strip(PADDING) for cell in cells]


def _label(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def _local(file: Any) -> Path:
    return Path(url2pathname(file.getPath().toUri().getRawPath()))
