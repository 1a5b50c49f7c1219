"""Text files: their packing, their encoding, and their rows."""

import codecs
import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tieout.errors import InputError, Problem
from tieout.tables.headers import Line

SEPARATORS = (",", ";", "\t", "|")
PADDING = " \t\r\n\u00a0\u200b\ufeff"
MAX_ROW = 2**20
MAX_UNPACKED = 2**31
_CHUNK = 2**18
_ROW_REMEDY = "Look for a quote that is never closed, or shorten the cell."
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2[\x80\x82][\x80-\xbf]|\A\xef\xbb\xbf")


def as_utf8(path: Path, file: str, scratch_file: Callable[[], Path]) -> tuple[Path, str]:
    """The text as a UTF-8 file, which is the file itself where it can be, and the encoding that it had."""
    try:
        with _unpacked(path, file) as source:
            start = source.read(4096)
        if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b", b"%PDF")):
            raise InputError(Problem(file, "is not a text file", "Give it its real ending, or save it as CSV."))
        encoding = _utf16(start) or ("utf-8" if _is_utf8(path, file) else "cp1252")
        if encoding == "utf-8" and path.suffix.lower() not in (".gz", ".zip"):
            return path, "UTF-8"
        copy = scratch_file()
        with _unpacked(path, file) as source, copy.open("wb") as target:
            _transcode(source, target, encoding, file)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(Problem(file, f"cannot be unpacked ({error})", "Export it again.")) from None
    return copy, {"utf-8": "UTF-8", "cp1252": "Windows-1252"}.get(encoding, "UTF-16")


def text_rows(path: Path, file: str, separator: str) -> Iterator[Line]:
    """Each row, trimmed, with the line on which a text editor shows it."""
    line, size = 1, 0

    def lines(text: IO[str]) -> Iterator[str]:
        nonlocal size
        while each := text.readline(MAX_ROW + 1):
            size += len(each) if each.isascii() else len(each.encode())
            if size > MAX_ROW:
                raise InputError(Problem(f"{file}:{line}", "a row of more than 1 MiB", _ROW_REMEDY))
            if "\0" in each:
                raise InputError(Problem(f"{file}:{line}", "a NUL byte, so this is not text", "Export it again."))
            yield each

    csv.field_size_limit(max(MAX_ROW, csv.field_size_limit()))
    with path.open(encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if reader.line_num > line and any(_holds_a_row(cell, separator, len(cells)) for cell in cells):
                    raise csv.Error
                yield line, [cell.strip(PADDING) for cell in cells]
                line, size = reader.line_num + 1, 0
        except csv.Error:
            remedy = 'Close the quote, and write a quote inside a quoted cell twice ("").'
            raise InputError(Problem(f"{file}:{line}", "a quote that does not close its cell", remedy)) from None


def survey(path: Path, separator: str, width: int, skip: int) -> tuple[int, str] | None:
    """If every line after `skip` is one row of `width` cells: how many there are, and the padding that may occur.

    It looks only at separators, quotes and line ends, so it costs little. DuckDB alone would not do: it passes
    over blank lines and surplus empty cells, which is how an unquoted 1,234.50 can look.
    """
    others = bytes(set(range(256)) - set(f'{separator}"\r\n\0'.encode()))
    rows, padding = 0, set[str]()
    with path.open("rb") as source:
        above = [source.readline(MAX_ROW) for _ in range(skip)]
        end = b"\r\n" if above[-1].endswith(b"\r\n") else b"\n"
        if any(b"\r" in line.removesuffix(end) or line.count(b'"') % 2 for line in above):
            return None
        pattern = separator.encode() * (width - 1) + end
        while chunk := source.read(_CHUNK) + source.readline(_CHUNK):
            if not source.peek(1):
                chunk = (chunk := chunk.rstrip(b"\r\n")) and chunk + end
            bones = chunk.translate(None, others)
            if b'"' in bones:
                if b'  "' in chunk or b'" "' in chunk:  # DuckDB has readings of its own for these.
                    return None
                bones = re.sub(rb'"[^"\r\n\0]*"', b"", bones.replace(b'""', b""))
            if bones != pattern * (count := len(bones) // len(pattern)):
                return None
            rows += count
            padding |= {each for each in PADDING[:2] if each.encode() in chunk}
            padding |= set() if chunk.isascii() else {each for each in PADDING[4:] if each.encode() in chunk}
    return rows, "".join(sorted(padding - {separator}))


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """What two lone quotes, such as ditto marks, make of the rows from one to the other."""
    return cell.startswith(("\r", "\n", separator)) and cell.count(separator) >= max(2, width - 1)


@contextmanager
def _unpacked(path: Path, file: str) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if path.suffix.lower() != ".zip":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as source:
            yield source
        return
    with zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
        if len(members) != 1 or members[0].file_size > MAX_UNPACKED or members[0].flag_bits & 1:
            raise InputError(Problem(file, "is not one file of under 2 GiB with no password", "Unpack it."))
        with archive.open(members[0]) as member:
            yield member


def _utf16(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start.count(0) * 4 > len(start):
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return None


def _is_utf8(path: Path, file: str) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    with _unpacked(path, file) as source:
        try:
            while chunk := source.read(_CHUNK):
                if not chunk.isascii() or decoder.getstate()[0]:
                    decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return False
    return True


def _transcode(source: IO[bytes] | gzip.GzipFile, target: IO[bytes], encoding: str, file: str) -> None:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        while chunk := source.read(_CHUNK):
            is_plain = encoding == "cp1252" and chunk.isascii()
            if encoding == "cp1252" and not is_plain and _has_utf8_letters(chunk):
                raise UnicodeDecodeError(encoding, chunk, _first_stray(chunk), 0, "mixed with UTF-8")
            target.write(chunk if is_plain else decoder.decode(chunk).encode())
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        target.flush()
        with Path(target.name).open("rb") as written:
            line = 1 + sum(each.count(b"\n") for each in written) + error.object[: error.start].count(b"\n")
        found = "the text is not all UTF-8, UTF-16 or Windows-1252"
        raise InputError(Problem(f"{file}:{line}", found, "Save the file as UTF-8.")) from None


def _has_utf8_letters(chunk: bytes) -> bool:
    return (b"\xc3" in chunk or b"\xe2" in chunk or b"\xef" in chunk) and bool(_UTF8_LETTER.search(chunk))


def _first_stray(chunk: bytes) -> int:
    """Where a chunk stops being UTF-8, or else where it starts to be."""
    try:
        chunk.decode()
    except UnicodeDecodeError as error:
        return error.start
    return next(index for index, byte in enumerate(chunk) if byte > 127)
