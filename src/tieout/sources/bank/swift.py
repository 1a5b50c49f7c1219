"""SWIFT MT940."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

from tieout.errors import shown
from tieout.model.statements import Balance
from tieout.reading.part import Reading
from tieout.settings import SourceSettings
from tieout.sources.bank.fields import UnreadError, currency_code, day_in, exact_amount, last_line, not_a_statement
from tieout.sources.bank.statements import BankFile, BankStatement, BookedLine, is_reference, joined
from tieout.sources.bank.swift_details import read_details

TITLE = "MT940"

_HEADINGS = ("20", "21", "25", "28")
_TAG = re.compile(r"(?:.*\{4:|[\x01\x02\x03 ]*):(?P<tag>NS|13|2[0158]|34|6[01245]|86|90)[A-Z]?:")
_END_OF_MESSAGE = re.compile(r"[\x01\x03\x1a]*(-|-XXX|-\}.*|\{1:.*)?[\x01\x03\x1a\0 ]*")
# With no decimal mark, a balance may be cut short.
_BALANCE = re.compile(r"([CD]) ?([0-9]{6}) ?([A-Z]{3})? *([0-9]+[.,][0-9]*|0+) *-?(?:\}.*)?[\x03\x1a]*")
_LINE = re.compile(
    r"""(?P<value_day>[0-9]{6}) (?:(?P<booking_day>[0-9]{4})|[ ]*) (?P<mark>R?[CD]) [A-Z]? \s*
    (?P<amount>[0-9]+[.,][0-9]*+(?![.,])|[0-9]++(?![ ]*[0-9.,])) [ ]* (?:(?!NONREF)[A-Z][A-Z0-9 ]{3})?
    (?P<reference>.*?) (?://.{0,23}|$) (?P<more>(?s:.*))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


@dataclass
class _Field:
    tag: str
    line: int
    rows: list[str]
    details: list["_Field"] = field(default_factory=list)  # The fields :86: and :NS: under it.


def is_mt940(start: str) -> bool:
    tags = {found["tag"] for row in start.split("\n") if (found := _TAG.match(row))}
    return len(tags & {"20", "25", "28", "60", "61", "62"}) >= 2 or start.lstrip().startswith((":20:", ":61:"))


def read_mt940(text: str, reading: Reading, _settings: SourceSettings) -> BankFile:
    found, fields = BankFile(reading), _fields(text)
    account, statement, is_started = "", None, True
    for current in fields:
        if current.tag in ("34", "90") and not statement and is_started:
            raise not_a_statement(current.line, "an interim report (MT942), and not a statement", TITLE)
        if current.tag in (*_HEADINGS, "60"):
            if statement:
                unclosed = "a statement starts here, but the one above has no closing balance (:62F:)"
                raise UnreadError(current.line, unclosed)
            account, is_started = current.rows[0].strip() if current.tag == "25" else account, True
        if current.tag == "60":
            opening, currency = _balance(current, "")
            statement = BankStatement(reading.file, TITLE, account, currency, opening, None, [])
        elif current.tag in ("61", "62") and not statement:
            raise UnreadError(current.line, "this stands in no statement: there is no opening balance (:60F:) above it")
        elif statement and current.tag == "61":
            reading.rows += 1
            statement.lines.append(_booked_line(current))
        elif statement and current.tag == "62":
            found.statements.append(_closed(statement, current))
            statement, is_started = None, False
    if is_started:
        raise UnreadError(last_line(text), "the file is cut short: its last statement has no closing balance (:62F:)")
    return found


def _fields(text: str) -> list[_Field]:
    """Cut the text into fields. What stands between messages, such as SWIFT's envelope, is passed over."""
    fields, current, is_open = list[_Field](), None, False
    for line, row in enumerate(text.split("\n"), 1):
        start = _TAG.match(row)
        # A time such as 16:20:37 may be wrapped so that a row of text starts like a heading.
        if start and not (is_open and current and current.tag == "86" and start["tag"] in _HEADINGS):
            current = _Field(start["tag"], line, [row[start.end() :]])
            (fields[-1].details if fields and current.tag in ("86", "NS") else fields).append(current)
            is_open = current.tag == "60" or (is_open and current.tag != "62")
        elif current and not _END_OF_MESSAGE.fullmatch(row):
            current.rows.append(row)
    return fields


def _balance(balance: _Field, usual_currency: str) -> tuple[Balance, str]:
    """A balance and its currency. German banks open an account's first statement on the day 000000."""
    text = balance.rows[0].strip()[:100]
    parts = _BALANCE.fullmatch(text.upper())
    day = parts and (date.min if (balance.tag, parts[2]) == ("60", "000000") else _day(parts[2]))
    if not (parts and day):
        raise UnreadError(balance.line, f"{shown(text)} is not a balance such as C241031EUR1234,50")
    amount = exact_amount(parts[4], balance.line)
    currency = currency_code(parts[3] or usual_currency, balance.line)
    return Balance(-amount if parts[1] == "D" else amount, day, balance.line), currency


def _closed(statement: BankStatement, balance: _Field) -> BankStatement:
    statement.closing, currency = _balance(balance, statement.currency)
    if currency != statement.currency:
        raise UnreadError(balance.line, f"the statement opens in {statement.currency} but closes in {currency}")
    if statement.opening and statement.opening.day == date.min:
        days = [statement.closing.day, *(line.day for line in statement.lines)]
        statement.opening = statement.opening._replace(day=min(days))
    return statement


def _booked_line(line: _Field) -> BookedLine:
    parts = _LINE.match("\n".join(row.strip() for row in line.rows).strip())
    day = parts and _booking_day(parts["value_day"], parts["booking_day"])
    if not (parts and day):
        raise UnreadError(line.line, f"{shown(line.rows[0].strip())} is not a line such as 2410311031C1234,50NTRF")
    amount, mark = exact_amount(parts["amount"], line.line), parts["mark"].upper()
    booked = BookedLine(day, amount if mark in ("C", "RD") else -amount, line.line, is_reversal=mark.startswith("R"))
    booked = read_details(booked, [detail.rows for detail in line.details if detail.tag == "86"])
    # In :NS: each row starts with its number, and those up to 17 are the purpose and the other party.
    notes = [row[2:] for detail in line.details if detail.tag == "NS" for row in detail.rows if "01" <= row[:2] <= "17"]
    return replace(
        booked,
        text=joined(booked.text, *notes, *parts["more"].split("\n")),
        reference=joined(booked.reference, *filter(is_reference, [parts["reference"]])),
    )


def _booking_day(value_day: str, month_and_day: str | None) -> date | None:
    """The booking day is written with no year, and is in the one that puts it nearest to the value date."""
    value = _day(value_day)
    if not (value and month_and_day):
        return value
    days = (_day(f"{(value.year + shift) % 100:02}{month_and_day}") for shift in (0, -1, 1))
    return min(filter(None, days), key=lambda day: abs(day - value), default=None)


def _day(written: str) -> date | None:
    """A day such as 241031. Banks that give each month 30 days call the last of February the 30th."""
    year, month_and_day = f"{19 if written >= '80' else 20}{written[:2]}", written[2:]
    if month_and_day in ("0229", "0230"):
        return day_in(f"{year}0229") or day_in(f"{year}0228")
    return day_in(year + month_and_day)
