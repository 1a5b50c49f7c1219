"""`book_extract.json`, the file that Finance invoices from. Its keys are fixed; anything more goes in the review."""

import os
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from tieout.encoding import decode_text
from tieout.errors import InputError, Problem, shown
from tieout.money import to_cents, total

JOB = "book"
EXTRACT = "book_extract.json"

_ROWS_BEGIN = b'  "placements": [\n    {"placement_id":'
_ROWS_END = b"\n  ]\n}\n"


class Row(Struct, frozen=True, gc=False):
    placement_id: str
    client_id: str | None
    client_name: str | None
    client_industry: str | None
    candidate_name: str | None
    role_title: str | None
    stage: str | None
    fee_amount: Decimal | None
    billable: bool


class Charge(Struct, gc=False):
    """The part of a row that the totals are made of."""

    fee_amount: Decimal | None
    billable: bool


class Totals(Struct, frozen=True):
    placement_count: int
    billable_count: int
    on_hold_count: int
    fee_total_billable: Decimal


class Book(Totals, frozen=True):
    placements: list[Row]


_ROW = msgspec.json.Decoder(Row)
_CHARGES = msgspec.json.Decoder(list[Charge])


def read_book(path: Path) -> Book:
    """A whole extract, after checking that its totals are those of its rows."""
    book = _decode(path)
    rows = book.placements
    for row in rows:
        if not is_amount(row.fee_amount):
            raise _refusal(path, f"placement {shown(row.placement_id)} has the fee {shown(row.fee_amount)}")
    for placement_id, times in Counter(row.placement_id for row in rows).most_common(1):
        if times > 1:
            raise _refusal(path, f"placement {shown(placement_id)} appears {times} times")
    fees = [row.fee_amount for row in rows if row.billable]
    found = Totals(len(rows), len(fees), len(rows) - len(fees), to_cents(total(filter(None, fees))))
    for key, value in msgspec.structs.asdict(found).items():
        stated = getattr(book, key)
        if not is_amount(Decimal(stated)) or stated != value:
            raise _refusal(path, f"{key} is {shown(stated)}, but its rows come to {value}")
    return book


def is_amount(fee: Decimal | None) -> bool:
    return fee is None or (fee.is_finite() and -60 < fee.adjusted() < 50)


def stream_rows(path: Path, containing: bytes = b"") -> Iterator[Row]:
    """An extract's rows in id order. Ours has a row to a line, so it streams, and `containing` skips lines unparsed."""
    with path.open("rb") as file:
        if not _seek_rows(file):
            yield from sorted(_decode(path).placements, key=lambda row: row.placement_id)
            return
        try:
            for line in file:
                if line.startswith(b"  ]"):
                    return
                if containing in line:
                    yield _ROW.decode(line.rstrip(b",\n"))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise _refusal(path, f"is not a book extract ({error})") from None
    raise _refusal(path, "is cut short")


def stream_charges(path: Path) -> Iterator[list[Charge]]:
    """The fee and the flag of every row, many rows at a time, which is several times as fast as `stream_rows`."""
    with path.open("rb") as file:
        if not _seek_rows(file):
            yield [Charge(row.fee_amount, row.billable) for row in _decode(path).placements]
            return
        unread = path.stat().st_size - file.tell() - len(_ROWS_END)
        try:
            while unread > 0:
                block = (file.read(2**18) + file.readline())[:unread]
                unread = unread - len(block) if block else 0
                yield _CHARGES.decode(b"[%b]" % (block.removesuffix(b",\n") if unread else block))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise _refusal(path, f"is not a book extract ({error})") from None
        file.seek(-len(_ROWS_END), os.SEEK_END)
        if file.read() != _ROWS_END:
            raise _refusal(path, "is cut short")


def read_totals(path: Path) -> Totals:
    with path.open("rb") as file:
        if head := _seek_rows(file):
            try:
                return msgspec.json.decode(head + b"]}", type=Totals)
            except (msgspec.DecodeError, ValueError, RecursionError):
                pass  # The whole file's reader has the message.
    return msgspec.convert(_decode(path), Totals, from_attributes=True)


def _seek_rows(file: BinaryIO) -> bytes:
    """If the file is laid out as we write it, move to its first row and give what comes before."""
    head, found, _ = file.read(1024).partition(_ROWS_BEGIN)
    if not found:
        return b""
    head += _ROWS_BEGIN[: _ROWS_BEGIN.index(b"\n") + 1]
    file.seek(len(head))
    return head


def _decode(path: Path) -> Book:
    try:
        return msgspec.json.decode(decode_text(path.read_bytes()), type=Book)
    except OSError as error:
        remedy = f"Name the {EXTRACT} that tieout extract wrote."
        raise InputError(Problem(str(path), f"cannot be read ({error.strerror})", remedy)) from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise _refusal(path, f"is not a book extract ({error})") from None


def _refusal(path: Path, found: str) -> InputError:
    return InputError(Problem(str(path), found, f"Use a {EXTRACT} just as tieout extract wrote it."))
