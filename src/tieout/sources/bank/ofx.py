"""OFX and QFX, of a bank account or a card. `FITID` is not read: banks repeat it, and change it between downloads."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from tieout.doubts import doubt
from tieout.errors import InputError, Location, Problem, shown
from tieout.model.statements import Balance
from tieout.reading.amounts import read_amount
from tieout.reading.part import Reading
from tieout.sources.bank.elements import Element
from tieout.sources.bank.ofx_elements import read_elements
from tieout.sources.bank.statements import (
    NOT_BOOKED,
    BankFile,
    BankStatement,
    BookedLine,
    LeftRow,
    currency_code,
    exact_amount,
    is_reference,
    joined,
    malformed,
    real_day,
)

TITLE = "OFX"

_GOING_OUT = {"DEBIT", "CHECK", "DIRECTDEBIT", "FEE", "SRVCHG", "PAYMENT", "REPEATPMT", "CASH", "ATM", "POS"}


def is_ofx(start: str) -> bool:
    return bool(re.match(r"\s*(OFXHEADER\s*:|<OFX[>\s]|<.*<(\?OFX|OFX>))", start, re.IGNORECASE | re.DOTALL))


def read_ofx(text: str, reading: Reading, usual_currency: str) -> BankFile:
    root, found = read_elements(text, reading.file), BankFile(reading)
    for investments in root.all("OFX/INVSTMTRS"):
        raise _unread(reading.file, investments, "this is a statement of investments")
    for statement in root.all("OFX/STMTRS") + root.all("OFX/CCSTMTRS"):
        _add_statement(statement, found, usual_currency)
    if not found.statements:
        raise malformed(reading.file, text.rstrip().count("\n") + 1, "the file ends, and has no statement (<STMTRS>)")
    taken = {*root.all("OFX/STMTRS/BANKTRANLIST/STMTTRN"), *root.all("OFX/CCSTMTRS/BANKTRANLIST/STMTTRN")}
    for element in _descendants(root):
        reading.rows += element.name in ("STMTTRN", "STMTTRNP")
        if element.name == "STMTTRNP":
            found.left.append(LeftRow(element.line, NOT_BOOKED))
        elif element.name == "STMTTRN" and element not in taken:
            raise malformed(reading.file, element.line, "<STMTTRN> stands outside a statement's <BANKTRANLIST>")
        elif element.name not in ("STMTTRN", "STMTTRNP") and (stray := element.first("TRNAMT")):
            raise malformed(reading.file, stray.line, "<TRNAMT> stands outside a line (<STMTTRN>)")
    return found


def _descendants(element: Element) -> Iterator[Element]:
    for child in element.children:
        yield child
        yield from _descendants(child)


def _add_statement(statement: Element, found: BankFile, usual_currency: str) -> None:
    file, elements = found.reading.file, statement.all("BANKTRANLIST/STMTTRN")
    currency = currency_code(statement.text_of("CURDEF") or usual_currency, file, statement.line)
    lines = [_booked_line(element, currency, file) for element in elements]
    debits = {
        line for line, element in zip(lines, elements, strict=True) if element.text_of("TRNTYPE").upper() in _GOING_OUT
    }
    if all(line.amount >= 0 for line in lines) and any(line.amount for line in debits):
        text = f"{file} gives no amount a sign, so its debits, cheques and fees are taken as money out."
        found.doubts.append(doubt("ofx_unsigned", text, file=file))
        lines = [replace(line, amount=-line.amount) if line in debits else line for line in lines]
    lines.sort(key=lambda line: line.day)

    first, last = (_day_in(statement.text_of(f"BANKTRANLIST/{name}")) for name in ("DTSTART", "DTEND"))
    closing = None
    if statement.text_of("LEDGERBAL/BALAMT"):
        amount = statement.one(file, "LEDGERBAL/BALAMT")
        day = _day_in(statement.text_of("LEDGERBAL/DTASOF")) or last or (lines[-1].day if lines else None)
        if not day:
            raise malformed(file, amount.line, "the balance has no date (<DTASOF>)")
        closing = Balance(_amount(amount, file), day, amount.line)
        # The days asked for may run past the day of the download.
        last = last and min(last, day)
    account = statement.text_of("BANKACCTFROM/ACCTID", "CCACCTFROM/ACCTID")
    covers = (first, last) if first and last and first <= last else None
    found.statements.append(BankStatement(file, TITLE, account, currency, None, closing, lines, covers))


def _booked_line(line: Element, currency: str, file: str) -> BookedLine:
    posted = line.one(file, "DTPOSTED")
    if not (day := _day_in(posted.text)):
        raise malformed(file, posted.line, f"{shown(posted.text)} is not a date")
    if line.text_of("CORRECTACTION"):
        raise _unread(file, line, "this line corrects an earlier one")
    is_converted = line.text_of("CURRATE").replace(",", ".").rstrip("0").rstrip(".") in ("1", "")
    if line.first("CURRENCY") and line.text_of("CURSYM").upper() not in (currency, "") and not is_converted:
        raise _unread(file, line, f"this line is in {shown(line.text_of('CURSYM'))}, but the account is in {currency}")
    return BookedLine(
        day,
        _amount(line.one(file, "TRNAMT"), file),
        line.line,
        party=joined(line.text_of("NAME")),
        party_account=line.text_of("BANKACCTTO/ACCTID", "CCACCTTO/ACCTID"),
        text=joined(*line.texts("EXTDNAME", "MEMO")),
        reference=joined(*filter(is_reference, line.texts("REFNUM", "CHECKNUM"))),
    )


def _unread(file: str, element: Element, found: str) -> InputError:
    return InputError(
        Problem.at(Location(file, element.line), found, "Download the account's statement as CSV instead.")
    )


def _amount(element: Element, file: str) -> Decimal:
    """Read an amount. The format allows no grouping, but some banks write 1,234.50."""
    text, amount = re.sub(r"^([+-]) +", r"\1", element.text), read_amount(element.text)
    if amount.evidence and "." in text and "," in text:
        text = f"{amount.readings[amount.evidence]:f}"
    return exact_amount(text, file, element.line)


def _day_in(text: str) -> date | None:
    """The day as the bank wrote it, whatever time and zone follow."""
    written = re.match("([0-9]{4})-?([0-9]{2})-?([0-9]{2})", text)
    return real_day(*written.groups()) if written else None
