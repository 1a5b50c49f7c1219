"""SWIFT MT940. The file is cut into its fields here, since the `mt-940` library knows no line numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal, InvalidOperation

import mt940
from mt940.models import Transactions
from mt940.tags import StatementGLS

from tieout.errors import InputError, Location, Problem, shown
from tieout.model.statements import Balance
from tieout.reading.part import Reading
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.statements import (
    BankFile,
    BankStatement,
    BookedLine,
    currency_code,
    exact_amount,
    is_reference,
    joined,
    malformed,
    real_day,
)
from tieout.sources.bank.swift_details import read_details

TITLE = "MT940"

_HEADINGS = ("20", "21", "25", "28")
_TAG = re.compile(r"(?:.*\{4:|[\x01\x02\x03 ]*):(?P<tag>NS|13|2[0158]|34|6[01245]|86|90)[A-Z]?:")
_END_OF_MESSAGE = re.compile(r"[\x01\x03\x1a]*(-|-XXX|-\}.*|\{1:.*)?[\x01\x03\x1a\0 ]*")
_BALANCE = re.compile(r"([CD])([0-9]{2})([0-9]{2})([0-9]{2}) ?([A-Z]{3})? ?([0-9]+,[0-9]*)")
# The library would read 12.50 as 12, and take the rest for a reference.
_START_OF_A_LINE = re.compile(r"[0-9]{6}([0-9]{4}| {4})?R?[CD][A-Z]?[\n ]?[0-9,]{1,15}[A-Z]", re.IGNORECASE)
_LINE = StatementGLS()  # The usual one, with no limit to the reference, where ASN Bank and others put an IBAN.


@dataclass
class _Field:
    tag: str
    line: int
    rows: list[str]

    @property
    def text(self) -> str:
        return "\n".join(row.strip() for row in self.rows).strip()


def is_mt940(start: str) -> bool:
    tags = {found["tag"] for row in start.split("\n") if (found := _TAG.match(row))}
    return len(tags & {"20", "25", "28", "60", "61", "62"}) >= 2 or start.lstrip().startswith(":20:")


def read_mt940(text: str, reading: Reading, _currency: str) -> BankFile:
    file, found = reading.file, BankFile(reading)
    account, statement, heading = "", None, None
    fields = list(_fields(text))
    for position, field in enumerate(fields):
        if field.tag == "25":
            account = field.rows[0].strip()
        if field.tag in _HEADINGS:
            heading = heading or field
        if statement and field.tag in (*_HEADINGS, "60"):
            raise malformed(
                file, field.line, "a statement starts here, but the one above has no closing balance (:62F:)"
            )
        if field.tag == "60":
            opening, currency = _balance(field, file, "")
            statement, heading = BankStatement(file, TITLE, account, currency, opening, None, []), None
        elif field.tag in ("61", "62") and not statement:
            raise _not_opened(file, field.line, fields)
        elif statement and field.tag == "61":
            reading.rows += 1
            statement.lines.append(_booked_line(field, list(_details_after(fields, position)), file))
        elif statement and field.tag == "62":
            statement.closing, currency = _balance(field, file, statement.currency)
            if currency != statement.currency:
                raise malformed(
                    file, field.line, f"the statement opens in {statement.currency} but closes in {currency}"
                )
            found.statements.append(statement)
            statement = None
    if statement or heading or not found.statements:
        last_line = text.rstrip().count("\n") + 1
        raise malformed(file, last_line, "the file is cut short: its last statement has no closing balance (:62F:)")
    return found


def _fields(text: str) -> Iterator[_Field]:
    """Cut the text into fields. What stands between messages, such as SWIFT's envelope, is passed over."""
    current, is_open = None, False
    for line, row in enumerate(text.split("\n"), 1):
        start = _TAG.match(row)
        # A time such as 16:20:37 may be wrapped so that a row of text starts like a heading.
        if start and not (is_open and current and current.tag == "86" and start["tag"] in _HEADINGS):
            yield from filter(None, [current])
            current = _Field(start["tag"], line, [row[start.end() :]])
            is_open = current.tag == "60" or (is_open and current.tag != "62")
        elif current and not _END_OF_MESSAGE.fullmatch(row):
            current.rows.append(row)
    yield from filter(None, [current])


def _details_after(fields: list[_Field], position: int) -> Iterator[_Field]:
    while (position := position + 1) < len(fields) and fields[position].tag in ("86", "NS"):
        yield fields[position]


def _not_opened(file: str, line: int, fields: list[_Field]) -> InputError:
    if any(field.tag in ("34", "90") for field in fields):
        remedy = f"Download MT940 instead. {setting_advice(source_section(file), 'ignore', True)}"
        return InputError(
            Problem.at(Location(file, line), "this is an interim report (MT942), and not a statement", remedy)
        )
    return malformed(file, line, "this stands in no statement: there is no opening balance (:60F:) above it")


def _balance(balance: _Field, file: str, usual_currency: str) -> tuple[Balance, str]:
    """A balance and its currency. Some banks give a closing one none, which the library would read as 0.00."""
    text = re.sub(r"-?(\}.*)?[\x03\x1a]*$", "", balance.rows[0].strip()[:100])
    parts = _BALANCE.fullmatch(text.upper())
    day = parts and real_day(f"20{parts[2]}", parts[3], parts[4])
    if not (parts and day):
        raise malformed(file, balance.line, f"{shown(text)} is not a balance such as C241031EUR1234,50")
    amount = exact_amount(parts[6], file, balance.line)
    currency = currency_code(parts[5] or usual_currency, file, balance.line)
    return Balance(-amount if parts[1] == "D" else amount, day, balance.line), currency


def _booked_line(line: _Field, details: list[_Field], file: str) -> BookedLine:
    rows = line.text.split("\n")
    start = "\n".join(rows[:2])
    unreadable = malformed(file, line.line, f"{shown(rows[0])} is not a line such as 2410311031C1234,50NTRFNONREF")
    if not (_START_OF_A_LINE.match(start) and _LINE.re.match(start)):
        raise unreadable
    try:
        read = Transactions(tags={_LINE.id: _LINE}, options=mt940.Options.all()).parse(f":61:{start}")[0].data
        day = _booking_day(read["date"], read.get("entry_date"))
    except (ValueError, InvalidOperation):
        raise unreadable from None
    amount: Decimal = exact_amount(f"{read['amount'].amount:f}", file, line.line)
    booked = BookedLine(day, amount, line.line, is_reversal=read["status"].upper().startswith("R"))
    booked = read_details(booked, [detail.rows for detail in details if detail.tag == "86"])
    # In :NS: each row starts with its number, and those up to 17 are the purpose and the other party.
    notes = [row[2:] for detail in details if detail.tag == "NS" for row in detail.rows if "01" <= row[:2] <= "17"]
    reference = read.get("customer_reference") or ""
    return replace(
        booked,
        text=joined(booked.text, *notes, read.get("extra_details") or "", *rows[2:]),
        reference=joined(booked.reference, reference if is_reference(reference) else ""),
    )


def _booking_day(value_day: date, booked: date | None) -> date:
    """The booking day, which is written with no year, in the year that puts it nearest to the value date."""
    booked = booked or value_day
    days = (real_day(str(value_day.year + shift), str(booked.month), str(booked.day)) for shift in (0, -1, 1))
    return min(filter(None, days), key=lambda day: abs(day - value_day))
