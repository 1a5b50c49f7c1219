"""A .gz or .zip file unpacked, within limits that stop a small file from filling the disk."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tieout.errors import InputError, Problem
from tieout.reading.text import MAX_ROW, long_row

MAX_UNPACKED = 2**31  # For a zip or a workbook. A .gz may be of any size.
UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
"""What damage raises, or a password, or a method that Python lacks, such as the Deflate64 of Windows."""

_MAX_GROWTH = 200  # Real tables grow 3 to 30 times, and one row repeated grows 400 times.
_SMALL = 2**24  # Up to here any growth is harmless.
_MAX_LINE = 4 * MAX_ROW  # The encoding is not known yet, and a letter may take four bytes.
_BLOCK = 2**18


def unpack(path: Path, name: str, copy: Path) -> Path:
    line, line_size = 1, 0
    with copy.open("wb") as target:
        for block in _unpacked_blocks(path, name):
            line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            line += block.count(b"\n") or block.count(b"\r")
            line_size = line_size + len(block) if line_end < 0 else len(block) - line_end - 1
            if line_size > _MAX_LINE:
                raise long_row(f"{name}:{line}")
            target.write(block)
    return copy


def _unpacked_blocks(path: Path, name: str) -> Iterator[bytes]:
    read: Callable[[int], bytes]
    with path.open("rb") as packed, ExitStack() as stack:
        try:
            if path.suffix.lower() == ".gz":
                read = stack.enter_context(gzip.open(packed)).read
            else:
                archive = stack.enter_context(zipfile.ZipFile(packed))
                read = stack.enter_context(archive.open(_only_member(archive, name))).read
            size = 0
            for block in iter(partial(read, _BLOCK), b""):
                size += len(block)
                _check_growth(name, packed.tell(), size)
                yield block
        except UNPACKING_ERRORS as error:
            remedy = "Unpack it with another program and use the file inside, or export it again."
            raise InputError(Problem(name, f"cannot be unpacked ({error})", remedy)) from None


def _only_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    files = [each for each in archive.infolist() if not each.filename.endswith("/")]
    members = [each for each in files if "__MACOSX" not in each.filename]
    if len(members) != 1 or members[0].file_size > MAX_UNPACKED or members[0].flag_bits & 1:
        raise InputError(Problem(name, "is not one file of under 2 GiB with no password", "Unpack it."))
    _check_growth(name, members[0].compress_size, members[0].file_size)
    return members[0]


def _check_growth(name: str, packed_size: int, size: int) -> None:
    if size > max(_SMALL, _MAX_GROWTH * packed_size):
        found = f"unpacks to more than {_MAX_GROWTH} times its size, which real tables do not"
        raise InputError(Problem(name, found, "If you trust it, unpack it and use the file inside."))
