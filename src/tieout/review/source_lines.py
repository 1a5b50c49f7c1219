"""A line of a download, as the file has it. Only files that a close has read can be opened."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from tieout.closing.files import CLOSES, JOB
from tieout.closing.signatures.chain import SignedClose, read_signature
from tieout.engines.duck import Duck, parquet
from tieout.manifest import manifest_path, read_manifest, typed_part
from tieout.reading.forms import Form, form_of
from tieout.reading.text import MAX_ROW
from tieout.reading.unpack import unpack
from tieout.reading.utf8 import as_utf8
from tieout.reading.workbook import Sheet, list_sheets
from tieout.review.file_state import known_digest
from tieout.review.month import Month
from tieout.sources.downloads import FOLDER

_LINES_BEFORE, _LINES_AFTER = 2, 12  # In a file that is no table, where an entry takes several.
_CODECS = {"UTF-8": "utf-8", "Windows-1252": "cp1252", "UTF-16": None}  # None: its byte order is found again.


class _Reading(msgspec.Struct):
    file: str
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None


class _Original(NamedTuple):
    path: Path
    reading: _Reading
    part: str  # Its sheet, or its member of a zip.


@dataclass(frozen=True)
class SourceLine:
    file: str
    line: int
    cells: list[tuple[str, str]] = field(default_factory=list)  # Of a table: each heading, and the line's cell.
    text: list[tuple[int, str]] = field(default_factory=list)  # Of any other file: the lines around it.


def split_location(at: str) -> tuple[str, int] | None:
    found = re.fullmatch("(.+):([1-9][0-9]{0,9})", at)
    return (found[1], int(found[2])) if found else None


def read_source_line(engine: Duck, root: Path, month: Month, at: str) -> SourceLine | None:
    """None if the close read no such line, or its file is no longer as it was read."""
    file, line = split_location(at) or ("", 0)
    if not (original := _original(root, month, file)):
        return None
    path, reading, part = original
    if part and path.suffix.lower() == ".zip":
        path, part = unpack(path, file, engine.scratch_file(), part), ""
    match form_of(path):
        case Form.XLSX | Form.XLS:
            sheet = part or next(name for name, is_visible in list_sheets(path, file).items() if is_visible)
            wanted = (reading.header_line, line)
            rows = {number: row for number, row in islice(Sheet(path, file, sheet).rows(), line) if number in wanted}
            return _with_headings(file, line, rows.get(reading.header_line or 0, []), rows.get(line))
        case Form.PARQUET:
            names = [row[0] for row in engine.rows(f"describe from {parquet(path)}")]
            engine.create_table_in_order("wanted", f"select columns(*)::text from {parquet(path)} limit {line}")
            found = list(engine.rows(f"from wanted where rowid = {line - 1}"))
            return _with_headings(file, line, names, [cell or "" for cell in found[0]] if found else None)
    codec = _CODECS.get(reading.encoding or "", reading.encoding)
    text, _ = as_utf8(path, file, "", codec, engine.scratch_file)
    if reading.separator:
        headings = _row_at(text, reading.header_line, reading.separator) if reading.header_line else []
        return _with_headings(file, line, headings or [], _row_at(text, line, reading.separator))
    first = max(line - _LINES_BEFORE, 1)
    around = list(enumerate(islice(_lines_from(text, first), line - first + _LINES_AFTER), first))
    return SourceLine(file, line, text=[(at, words.rstrip()) for at, words in around]) if line in dict(around) else None


def _original(root: Path, month: Month, file: str) -> _Original | None:
    """A row that a signed close hands on is named by the path at which that close keeps its download."""
    folder, manifest, name = month.folder, month.manifest, file
    if file.startswith(f"{CLOSES}/") and len(parts := PurePosixPath(file).parts) > 2:
        if not manifest_path(folder := root / CLOSES / parts[1], JOB).is_file():
            return None
        manifest, name = read_manifest(manifest_path(folder, JOB)), "/".join(parts[2:]).removeprefix(f"{FOLDER}/")
    readings = typed_part(manifest.details.get("files", []), list[_Reading], folder)
    if not (reading := next((reading for reading in readings if reading.file == name), None)):
        return None
    for kept_name, path, digest in _files_read(root, month, folder):
        known_as = kept_name.removeprefix(f"{FOLDER}/")
        if f"{name}/".startswith((f"{known_as}/", f"{known_as}[")) and known_digest(path) == digest:
            part = name.removeprefix(known_as)
            return _Original(path, reading, part[1:-1] if part.startswith("[") else part[1:])
    return None


def _files_read(root: Path, month: Month, folder: Path) -> Iterator[tuple[str, Path, str | None]]:
    """Each one's path in the workspace then, where it is now, and its digest."""
    if folder == month.folder and month.is_draft:
        prefix = f"{month.manifest.details['workspace']}/"
        for name, digest in month.manifest.inputs.items():
            yield name.removeprefix(prefix), root / name.removeprefix(prefix), digest
        return
    close = SignedClose(folder, read_signature(folder))
    for name, kept in close.files_read.items():
        yield name, folder / name if name in close.manifest.inputs else root / kept.kept_as, kept.sha256


def _lines_from(path: Path, first: int) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as text:
        yield from islice(text, first - 1, None)


def _row_at(path: Path, line: int, separator: str) -> list[str] | None:
    csv.field_size_limit(max(MAX_ROW, csv.field_size_limit()))
    return next(csv.reader(_lines_from(path, line), delimiter=separator, skipinitialspace=True), None)


def _with_headings(file: str, line: int, headings: list[str], cells: list[str] | None) -> SourceLine | None:
    if cells is None:
        return None
    names = dict(enumerate(headings))
    named = [(names.get(place) or f"Column {place + 1}", cell) for place, cell in enumerate(cells) if cell.strip()]
    return SourceLine(file, line, named)
