"""Tables that are given from Python. Each is copied to a Parquet file, and then read like any other file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tieout.engines.plain import plain_connection
from tieout.engines.sql import identifier
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.reading.arrow_zones import text_in_zone, zones_in_stream
from tieout.reading.folders import InputFolder
from tieout.reading.part import Part, TableFile
from tieout.reading.schema import Schema
from tieout.scratch import scratch_folder
from tieout.settings import TableSettings, nearest
from tieout.sources.file_names import is_named, is_table_file
from tieout.sources.tables.schemas import TABLES
from tieout.sources.tables.source import OpenParts
from tieout.workspace import Workspace

Frames = Mapping[str, object]
"""By table, anything that gives an Arrow stream: a pandas or Polars DataFrame, an Arrow table, a DuckDB relation."""


class FramesFolder(InputFolder):
    """The given tables, beside the files of the input folder if there is one."""

    def __init__(self, space: Workspace, scratch: Path) -> None:
        self.location, self._scratch, self._settings = space.location, scratch, space.settings
        self._local = space.local_folder() if Path(space.location).is_dir() else None
        self.copies: dict[str, Path] = {}  # By table.
        self.float_columns: dict[str, list[str]] = {}  # By table, those that were read.
        self._types: dict[Path, dict[str, str]] = {}

    def add(self, table: str, frame: object) -> None:
        where, names = f"tables[{table!r}]", [schema.name for schema in TABLES]
        if table not in names:
            raise InputError(Problem(where, "is not one of the tables", nearest(str(table), names)))
        if not hasattr(frame, "__arrow_c_stream__"):
            remedy = "Give a pandas or Polars DataFrame, or an Arrow table. Collect a lazy one first."
            raise InputError(Problem(where, f"is a {type(frame).__name__}, which gives no Arrow stream", remedy))
        if rival := self._settings.table(table).file or self._file_named(table):
            raise InputError(Problem(where, f"is given, and so is {shown(rival)}", "Leave out the one or the other."))
        path = self._scratch / f"{table}.parquet"
        try:
            with plain_connection() as connection:
                stream = _Stream(frame)
                relation = connection.from_arrow(stream)
                self._types[path] = dict(zip(relation.columns, map(str, relation.types), strict=True))
                stream.with_zones_kept(relation).write_parquet(str(path))
        except Exception as error:  # Each library has errors of its own for what it cannot turn into Arrow.
            remedy = "Give each column one type, such as text or Decimal. pandas also needs the package pyarrow."
            cause, *_ = str(error).split("\n")
            raise InputError(Problem(where, f"cannot be read ({cause})", remedy)) from error
        self.copies[table] = path

    def watching_floats(self, open_parts: OpenParts) -> OpenParts:
        def open_watched(files: Sequence[TableFile], schemas: Sequence[Schema], settings: TableSettings) -> list[Part]:
            parts = open_parts(files, schemas, settings)
            for file, part in zip(files, parts, strict=True):
                self._note_floats(file, part)
            return parts

        return open_watched

    def _note_floats(self, file: TableFile, part: Part) -> None:
        """Note columns of doubles, whose 15 digits hold the number that was meant."""
        types = self._types.get(file.path, {}) if file.path else {}
        for title in part.reading.columns.values():
            if types.get(title) == "DOUBLE":
                self.float_columns.setdefault(part.reading.table, []).append(title)

    def entries(self, name: str = "") -> dict[str, bool]:
        given = {} if name else {path.name: False for path in self.copies.values()}
        return (self._local.entries(name) if self._local else {}) | given

    def sheets(self, name: str) -> dict[str, bool]:
        return self._local.sheets(name) if self._local else {}

    def path(self, name: str) -> Path:
        copy = self._scratch / name
        return copy if copy in self._types or not self._local else self._local.path(name)

    def _file_named(self, table: str) -> str | None:
        for name, is_folder in self.entries().items():
            if is_named(name, table) and (is_folder or is_table_file(name)):
                return name
        return None


class _Stream:
    """Shows DuckDB only the stream. Its own reader of pandas judges a column's decimals by a sample of the rows."""

    def __init__(self, frame: Any) -> None:
        self._frame, self._zones = frame, dict[int, str]()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        capsule = self._frame.__arrow_c_stream__(requested_schema)
        self._zones = dict(zones_in_stream(capsule))
        return capsule

    def with_zones_kept(self, relation: Any) -> Any:
        """The stream's rows, with timestamps of a zone as text with their offsets. Parquet would keep only UTC."""
        cells = []
        for position, title in enumerate(relation.columns):
            name, zone = identifier(title), self._zones.get(position)
            cells.append(f"{text_in_zone(name, zone)} as {name}" if zone else name)
        return relation.project(", ".join(cells)) if self._zones else relation


@contextmanager
def with_frames(space: Workspace, frames: Frames | None) -> Iterator[FramesFolder | None]:
    if not frames:
        yield None
        return
    with disk_errors(), scratch_folder() as scratch:
        folder = FramesFolder(space, scratch)
        for table, frame in frames.items():
            folder.add(table, frame)
        yield folder
