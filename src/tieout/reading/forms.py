"""What form a file has. Its content says so, since banks and people give files the wrong ending."""

import zipfile
from enum import Enum, auto
from pathlib import Path

_ZIP_START, _COMPOUND_FILE_START, _PARQUET_START = b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1\x15"


class Form(Enum):
    TEXT = auto()  # Perhaps packed. It is also all that has no other form, which is refused when it is read.
    XLSX = auto()
    XLS = auto()
    PARQUET = auto()

    @property
    def is_workbook(self) -> bool:
        return self in (Form.XLSX, Form.XLS)


def form_of(path: Path) -> Form:
    """The file's form. One that is damaged has the form of its ending, so that the right reader says what is wrong."""
    ending = path.suffix.lower()
    try:
        with path.open("rb") as file:
            start = file.read(len(_PARQUET_START))
    except OSError:
        return Form.TEXT
    if start.startswith(_COMPOUND_FILE_START):
        return Form.XLS
    if start.startswith(_ZIP_START) and (ending == ".xlsx" or _holds_a_workbook(path)):
        return Form.XLSX
    return Form.PARQUET if start == _PARQUET_START or ending == ".parquet" else Form.TEXT


def _holds_a_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False
