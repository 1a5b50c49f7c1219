"""A .gz or .zip file unpacked, within limits that stop a small file from filling the disk."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tieout.errors import InputError, Location, Problem
from tieout.reading.text import MAX_ROW, long_row

MAX_UNPACKED = 2**31  # For a zip or a workbook. A .gz may be of any size.
UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
"""What damage raises, or a password, or a method that Python lacks, such as the Deflate64 of Windows."""

_MAX_GROWTH = 200  # Real tables grow 3 to 30 times, and one row repeated grows 400 times.
_MAX_MEMBERS = 1000
_SMALL = 2**24  # Up to here any growth is harmless.
_MAX_LINE = 4 * MAX_ROW  # The encoding is not known yet, and a letter may take four bytes.
_BLOCK = 2**18


def unpack_several(path: Path, name: str, scratch_file: Callable[[], Path]) -> dict[str, Path]:
    """Copies of the files in a zip of several, by their names. Of any other file there are none."""
    if path.suffix.lower() != ".zip":
        return {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive)
    except UNPACKING_ERRORS:
        return {}  # Reading it as one file says what is wrong.
    if len(members) < 2:
        return {}
    size = sum(member.file_size for member in members)
    is_plain = len({member.filename for member in members if not member.flag_bits & 1}) == len(members)
    if len(members) > _MAX_MEMBERS or size > MAX_UNPACKED or not is_plain:
        found = f"is not a zip of up to {_MAX_MEMBERS:,} different files, under 2 GiB in all, with no password"
        raise InputError(Problem(name, found, "Unpack it."))
    _check_growth(name, path.stat().st_size, size)
    copies = {}
    for member in sorted(member.filename for member in members):
        copies[member] = unpack(path, f"{name}/{member}", scratch_file(), member)
    return copies


def unpack(path: Path, name: str, copy: Path, member: str | None = None) -> Path:
    line, line_size = 1, 0
    with copy.open("wb") as target:
        for block in _unpacked_blocks(path, name, member):
            line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            line += block.count(b"\n") or block.count(b"\r")
            line_size = line_size + len(block) if line_end < 0 else len(block) - line_end - 1
            if line_size > _MAX_LINE:
                raise long_row(Location(name, line))
            target.write(block)
    return copy


def _unpacked_blocks(path: Path, name: str, member: str | None) -> Iterator[bytes]:
    read: Callable[[int], bytes]
    with path.open("rb") as packed, ExitStack() as stack:
        try:
            if path.suffix.lower() == ".gz":
                read = stack.enter_context(gzip.open(packed)).read
            else:
                archive = stack.enter_context(zipfile.ZipFile(packed))
                read = stack.enter_context(archive.open(member or _only_member(archive, name))).read
            size = 0
            for block in iter(partial(read, _BLOCK), b""):
                size += len(block)
                _check_growth(name, packed.tell(), size)
                yield block
        except UNPACKING_ERRORS as error:
            remedy = "Unpack it with another program and use the file inside, or export it again."
            raise InputError(Problem(name, f"cannot be unpacked ({error})", remedy)) from None


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = [member for member in archive.infolist() if not member.filename.endswith(("/", ".DS_Store"))]
    return [member for member in files if "__MACOSX" not in member.filename]


def _only_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    members = _members(archive)
    if len(members) != 1 or members[0].file_size > MAX_UNPACKED or members[0].flag_bits & 1:
        raise InputError(Problem(name, "is not one file of under 2 GiB with no password", "Unpack it."))
    _check_growth(name, members[0].compress_size, members[0].file_size)
    return members[0]


def _check_growth(name: str, packed_size: int, size: int) -> None:
    if size > max(_SMALL, _MAX_GROWTH * packed_size):
        found = f"unpacks to more than {_MAX_GROWTH} times its size, which real tables do not"
        raise InputError(Problem(name, found, "If you trust it, unpack it and use the file inside."))
