"""OFX and QFX, of a bank account or a card. `FITID` is not read: banks repeat it, and change it between downloads."""

import re
from dataclasses import replace
from decimal import Decimal

from tieout.doubts import doubt
from tieout.errors import shown
from tieout.model.period import DAY
from tieout.model.statements import Balance
from tieout.reading.amounts import read_amount
from tieout.reading.part import Reading
from tieout.settings import SourceSettings
from tieout.sources.bank.elements import Element
from tieout.sources.bank.fields import UnreadError, currency_code, day_in, exact_amount, last_line
from tieout.sources.bank.ofx_elements import read_elements
from tieout.sources.bank.statements import (
    NOT_BOOKED,
    BankFile,
    BankStatement,
    BookedLine,
    LeftRow,
    is_reference,
    joined,
)
from tieout.sources.bank.table_cells import DATE_IN_TEXT, balance_label, may_be_a_lines_text
from tieout.sources.bank.table_words import plain

TITLE = "OFX"

_AS_CSV = "Download the account's statement as CSV instead."
_A_BALANCE = "balances that are listed among the lines"
_GOING_OUT = {"DEBIT", "CHECK", "DIRECTDEBIT", "FEE", "SRVCHG", "REPEATPMT", "CASH"}
_COMING_IN = {"CREDIT", "DEP", "DIRECTDEP", "DIV"}
_MOSTLY_OUT = {"PAYMENT", "ATM", "POS"}


def is_ofx(start: str) -> bool:
    return bool(re.match(r"\s*(OFXHEADER\s*:|<OFX[>\s]|<.*<(\?OFX|OFX>))", start, re.IGNORECASE | re.DOTALL))


def read_ofx(text: str, reading: Reading, settings: SourceSettings) -> BankFile:
    root, found = read_elements(text), BankFile(reading)
    for statement in root.all("OFX/STMTRS") + root.all("OFX/CCSTMTRS"):
        found.statements.append(_statement(statement, found, settings))
        for pending in statement.all("STMTTRNP") + statement.all("BANKTRANLIST/STMTTRNP"):
            found.left.append(LeftRow(pending.line, NOT_BOOKED))
    if not found.statements:
        raise UnreadError(last_line(text), "the file ends, and has no statement (<STMTRS>)")
    reading.rows = len(found.left) + sum(len(statement.lines) for statement in found.statements)
    return found


def _statement(statement: Element, found: BankFile, settings: SourceSettings) -> BankStatement:
    currency, elements = _currency(statement, settings), _without_balances(statement, found, settings)
    types = {_booked_line(element, currency): element.text_of("TRNTYPE").upper() for element in elements}
    if statement.name == "CCSTMTRS":  # A payment to a card comes in.
        types = {line: "CREDIT" if type_ == "PAYMENT" else type_ for line, type_ in types.items()}
    has_plus = any(element.text_of("TRNAMT").startswith("+") for element in elements)
    lines = sorted(_signed(types, has_plus, found, settings), key=lambda line: line.day)
    closing = _closing(statement, lines, found)
    if closing and settings.balance == "owed":
        closing = closing._replace(amount=-closing.amount)
    first, last = (day_in(statement.text_of(f"BANKTRANLIST/{name}")) for name in ("DTSTART", "DTEND"))
    first = first or min((line.day for line in lines), default=last)
    if last and closing:  # The days asked for may run past the day of the download.
        last = min(last, closing.day)
    covers = (first, last) if first and last and first <= last else None
    account = statement.text_of("BANKACCTFROM/ACCTID", "CCACCTFROM/ACCTID")
    read = BankStatement(found.reading.file, TITLE, account, currency, None, closing, lines, covers)
    bank, type_ = statement.text_of("BANKACCTFROM/BANKID"), statement.text_of("BANKACCTFROM/ACCTTYPE")
    return replace(read, bank_and_type=(bank.lstrip("0"), type_.lower()))


def _without_balances(statement: Element, found: BankFile, settings: SourceSettings) -> list[Element]:
    """Some banks list balances as if they were lines. One that has an amount may be either, so it is asked about."""
    given = {plain(label): kind for label, kind in settings.rows.items()}
    lines, unclear = list[Element](), dict[str, int]()
    for element in statement.all("BANKTRANLIST/STMTTRN"):
        label, amount = _as_a_balance(element), element.text_of("TRNAMT")
        if label and (given.get(plain(label), "line") != "line" or not re.search("[0-9]", amount)):
            found.left.append(LeftRow(element.line, _A_BALANCE))
            continue
        lines.append(element)
        if label and plain(label) not in given and re.search("[1-9]", amount):
            unclear.setdefault(label, element.line)
    if unclear:
        odd = f"{' or '.join(map(shown, unclear))} may be a line or a balance"
        ways = (("rows", settings.rows | dict.fromkeys(unclear, kind)) for kind in ("remark", "line"))
        raise UnreadError(min(unclear.values()), odd, "Call it a remark if no money moved.", *ways)
    return lines


def _as_a_balance(line: Element) -> str:
    """Its words without their date, if all of them name a balance. A purchase at New Balance does not."""
    texts = list(filter(None, line.texts("NAME", "MEMO")))
    if not texts or not all(map(balance_label, texts)):
        return ""
    is_a_purchase = line.text_of("TRNAMT").startswith("-") and may_be_a_lines_text(texts[0])
    return "" if is_a_purchase else DATE_IN_TEXT.sub("", texts[0]).strip()


def _currency(statement: Element, settings: SourceSettings) -> str:
    of_lines = {_own_currency(line) for line in statement.all("BANKTRANLIST/STMTTRN")}
    of_every_line = of_lines.pop() if len(of_lines) == 1 else ""
    if code := statement.text_of("CURDEF") or settings.defaults.get("currency") or of_every_line:
        return currency_code(code, statement.line)
    setting = "defaults", {"currency": "its code"}
    raise UnreadError(statement.line, "the statement names no currency (<CURDEF>)", "Say which it is.", setting)


def _own_currency(line: Element) -> str:
    return line.text_of("CURSYM").upper() if line.first("CURRENCY") else ""


def _signed(
    types: dict[BookedLine, str], has_plus: bool, found: BankFile, settings: SourceSettings
) -> list[BookedLine]:
    """The lines with their signs as written, or as the settings say. With no signs, the types give the direction."""
    if settings.positive in ("money in", "money out"):
        return [replace(line, amount=-line.amount) if settings.positive == "money out" else line for line in types]
    debits = [line for line, type_ in types.items() if line.amount and type_ in _GOING_OUT | _MOSTLY_OUT]
    credits = [line for line, type_ in types.items() if line.amount and type_ in _COMING_IN]
    if has_plus or any(line.amount < 0 for line in types):
        if debits and credits and all(line.amount > 0 for line in debits) and all(line.amount < 0 for line in credits):
            odd = "every debit is positive, and every credit negative"
            ways = ("positive", "money in"), ("positive", "money out")
            raise UnreadError(debits[0].line, odd, "Say whether a positive amount is money in or out.", *ways)
        return list(types)
    if debits and settings.money_out is None:
        if unclear := [line for line, type_ in types.items() if line.amount and type_ not in _GOING_OUT | _COMING_IN]:
            odd = f"no amount has a sign, and {shown(types[unclear[0]])} can go either way"
            remedy = "Name the types that are money out, if any are."
            raise UnreadError(unclear[0].line, odd, remedy, ("money_out", sorted({types[debit] for debit in debits})))
        text = f"{found.reading.file} gives no amount a sign, so its debits, cheques and fees are taken as money out."
        found.doubts.append(doubt("ofx_unsigned", text, file=found.reading.file))
    out = _GOING_OUT if settings.money_out is None else set(map(str.upper, settings.money_out))
    return [replace(line, amount=-line.amount) if type_ in out else line for line, type_ in types.items()]


def _closing(statement: Element, lines: list[BookedLine], found: BankFile) -> Balance | None:
    if not statement.text_of("LEDGERBAL/BALAMT"):
        return None
    amount, as_of = statement.one("LEDGERBAL/BALAMT"), statement.text_of("LEDGERBAL/DTASOF")
    if not (day := day_in(as_of)):
        found.caveats.append(f"The balance at {found.reading.file}:{amount.line} has no date, and so proves nothing.")
        return None
    is_as_the_day_starts = as_of[8:14] == "000000" and all(line.day != day for line in lines)
    return Balance(_amount(amount), day - DAY if is_as_the_day_starts else day, amount.line)


def _booked_line(line: Element, currency: str) -> BookedLine:
    if line.text_of("CORRECTACTION"):
        raise UnreadError(line.line, "this line corrects an earlier one", _AS_CSV)
    if (own := _own_currency(line)) not in (currency, "") and not re.fullmatch("0*1([.,]0*)?", line.text_of("CURRATE")):
        raise UnreadError(line.line, f"this line is in {shown(own)}, but the account is in {currency}", _AS_CSV)
    return BookedLine(
        line.one("DTPOSTED").day(),
        _amount(line.one("TRNAMT")),
        line.line,
        party=joined(line.text_of("NAME")),
        party_account=line.text_of("BANKACCTTO/ACCTID", "CCACCTTO/ACCTID"),
        text=joined(*line.texts("EXTDNAME", "MEMO")),
        reference=joined(*filter(is_reference, line.texts("REFNUM", "CHECKNUM"))),
    )


def _amount(element: Element) -> Decimal:
    """Read an amount. The format allows no grouping, but some banks write 1,234.50 or 1 234,50."""
    text = re.sub(r"^([+-]) +", r"\1", element.text)
    amount = read_amount(text)
    if amount.evidence and not amount.symbol:
        text = f"{amount.readings[amount.evidence]:f}"
    return exact_amount(text, element.line)
