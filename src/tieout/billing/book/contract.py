"""`book_extract.json`, the file that Finance invoices from. Its keys are fixed; anything more goes in the review."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from tieout.encoding import decode_text
from tieout.errors import InputError, Problem, shown
from tieout.money import EXACT, ZERO, to_cents

JOB = "book"
EXTRACT = "book_extract.json"
_NAME_THE_EXTRACT = f"Name the {EXTRACT} that tieout extract wrote."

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


class _Book(Totals, frozen=True):
    placements: list[msgspec.Raw]  # Far smaller than the rows that they hold.


_ROW = msgspec.json.Decoder(Row)
_CHARGES = msgspec.json.Decoder(list[Charge])


def checked_rows(path: Path) -> Iterator[Row]:
    """An extract's rows, one at a time. After the last, it is refused unless its totals are those of its rows."""
    stated, rows = _totals_and_rows(path)
    count, billable, fees = 0, 0, ZERO
    for row in rows:
        if not is_amount(row.fee_amount):
            raise refusal(path, f"placement {shown(row.placement_id)} has the fee {shown(row.fee_amount)}")
        count, billable = count + 1, billable + row.billable
        if row.billable and row.fee_amount:
            fees = EXACT.add(fees, row.fee_amount)
        yield row
    for key, value in msgspec.structs.asdict(Totals(count, billable, count - billable, to_cents(fees))).items():
        figure = getattr(stated, key)
        if not is_amount(Decimal(figure)) or figure != value:
            raise refusal(path, f"{key} is {shown(figure)}, but its rows come to {value}")


def is_amount(fee: Decimal | None) -> bool:
    return fee is None or (fee.is_finite() and -60 < fee.adjusted() < 50)


def stream_rows(path: Path, containing: bytes = b"") -> Iterator[Row]:
    """An extract's rows in id order. Ours has a row to a line, so it streams, and `containing` skips lines unparsed."""
    with path.open("rb") as file:
        if not _seek_rows(file):
            yield from sorted(_rows_of(_decode(path), path), key=lambda row: row.placement_id)
            return
        try:
            for line in file:
                if line.startswith(b"  ]"):
                    return
                if containing in line:
                    yield _ROW.decode(line.rstrip(b",\n"))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise refusal(path, f"is not a book extract ({error})") from None
    raise refusal(path, "is cut short")


def stream_charges(path: Path) -> Iterator[list[Charge]]:
    """The fee and the flag of every row, many rows at a time, which is several times as fast as `stream_rows`."""
    with path.open("rb") as file:
        if not _seek_rows(file):
            yield [Charge(row.fee_amount, row.billable) for row in _rows_of(_decode(path), path)]
            return
        unread = path.stat().st_size - file.tell() - len(_ROWS_END)
        try:
            while unread > 0:
                block = (file.read(2**18) + file.readline())[:unread]
                unread = unread - len(block) if block else 0
                yield _CHARGES.decode(b"[%b]" % (block.removesuffix(b",\n") if unread else block))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise refusal(path, f"is not a book extract ({error})") from None
        file.seek(-len(_ROWS_END), os.SEEK_END)
        if file.read() != _ROWS_END:
            raise refusal(path, "is cut short")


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


def _totals_and_rows(path: Path) -> tuple[Totals, Iterator[Row]]:
    with _reading(path), path.open("rb") as file:
        if _seek_rows(file):
            return read_totals(path), stream_rows(path)
    book = _decode(path)
    return book, _rows_of(book, path)


def _decode(path: Path) -> _Book:
    with _reading(path):
        return msgspec.json.decode(decode_text(path.read_bytes()), type=_Book)


def _rows_of(book: _Book, path: Path) -> Iterator[Row]:
    with _reading(path):
        yield from map(_ROW.decode, book.placements)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(Problem(str(path), f"cannot be read ({error.strerror})", _NAME_THE_EXTRACT)) from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise refusal(path, f"is not a book extract ({error})") from None


def refuse_if_missing(path: Path) -> None:
    if not path.is_file():
        raise InputError(Problem(str(path), "no such file", _NAME_THE_EXTRACT))


def refusal(path: Path, found: str) -> InputError:
    return InputError(Problem(str(path), found, f"Use a {EXTRACT} just as tieout extract wrote it."))
