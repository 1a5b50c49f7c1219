"""Packed files: honest ones are read at any size, and the rest are refused before they fill the disk."""

import gzip
import io
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
import xlsxwriter
from support import HEADERS, refusal, workspace

import tieout
from tieout.reading import unpack
from tieout.reading.workbook import Sheet

HEADER = f"{HEADERS['payments']}\n".encode()
ROW = b"P1,O1,5,USD,captured\n"


def save(name, data):
    (workspace(payments=None) / "in" / name).write_bytes(data)


def zipped(data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("payments.csv"), data, method)
    return packed.getvalue()


def workbook():
    with xlsxwriter.Workbook(packed := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, HEADERS["payments"].split(","))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("filling", "words"),
    [
        (b"x", "payments.csv.gz:2: a row of more than 1 MiB"),
        (ROW, "payments.csv.gz: unpacks to more than 200 times its size"),
        (b"\n", "payments.csv.gz: unpacks to more than 200 times its size"),
    ],
)
def test_gigabytes_in_a_small_gz_are_refused_before_they_are_unpacked(filling, words):
    mebibyte = gzip.compress(filling * (2**20 // len(filling)))
    save("payments.csv.gz", gzip.compress(HEADER) + mebibyte * 2000 + b"damage that is never reached")
    assert refusal(payments=None).startswith(words)


def test_a_zip_has_the_same_limit():
    save("payments.zip", zipped(HEADER + ROW * 2**20))
    assert "more than 200 times its size" in refusal(payments=None)


def test_an_honest_gz_has_no_limit_of_size(monkeypatch):
    monkeypatch.setattr(unpack, "_SMALL", 0)
    monkeypatch.setattr(unpack, "MAX_UNPACKED", 0)
    rows = "".join(f"P{n},O1,5,USD,captured,{'the same long note ' * 10}\r" for n in range(25_000))
    Path("a.gz").write_bytes(gzip.compress(rows.encode()))
    assert unpack.unpack(Path("a.gz"), "a.gz", Path("a")).read_bytes() == rows.encode()


@pytest.mark.parametrize("method", [9, 93, 98], ids=["Deflate64", "Zstandard", "PPMd"])
@pytest.mark.parametrize("name", ["payments.zip", "payments.xlsx"])
def test_a_method_of_packing_that_cannot_be_read_is_refused(name, method):
    data = zipped(HEADER + ROW) if name.endswith(".zip") else workbook()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        for member in given.namelist():
            archive.writestr(member, given.read(member))
            archive.filelist[-1].compress_type = method
    save(name, changed.getvalue())
    message = refusal(payments=None)
    assert message.startswith(f"{name}: ")
    assert "Unpack it with another program" in message or "Save it again" in message


@pytest.mark.parametrize("form", ["gz", "deflate", "bzip2", "lzma", "xlsx"])
def test_any_damage_is_refused_or_harmless(form):
    text, random = HEADER + ROW * 50, Random(form)
    methods = {"deflate": zipfile.ZIP_DEFLATED, "bzip2": zipfile.ZIP_BZIP2, "lzma": zipfile.ZIP_LZMA}
    data = zipped(text, methods[form]) if form in methods else workbook() if form == "xlsx" else gzip.compress(text)
    path = Path("a.zip" if form in methods else f"a.{form}")
    for at in random.sample(range(len(data)), min(200, len(data))):
        path.write_bytes(data[:at] + bytes([data[at] ^ random.randrange(1, 256)]) + data[at + 1 :])
        with suppress(tieout.InputError):
            if form == "xlsx":
                Sheet(path, path.name, "Sheet1")
            else:
                assert unpack.unpack(path, path.name, Path("copy")).read_bytes() == text
