"""ISO 20022 camt.053, and the report camt.052, in any version."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal

from tieout.errors import shown
from tieout.model.statements import Balance
from tieout.money import total
from tieout.reading.part import Reading
from tieout.settings import SourceSettings
from tieout.sources.bank.account_names import is_same_number
from tieout.sources.bank.elements import Element, read_xml
from tieout.sources.bank.fields import UnreadError, currency_code, exact_amount, not_a_statement
from tieout.sources.bank.statements import (
    NOT_BOOKED,
    BankFile,
    BankStatement,
    BookedLine,
    LeftRow,
    is_reference,
    joined,
)

TITLE = "camt.053"

# A report's interim balance is of some hour of its day. A statement's ends one of its pages.
_BALANCES = {"Stmt": ("OPBD", "PRCD", "CLBD", "ITBD"), "Rpt": ("OPBD", "PRCD", "CLBD")}
_SIGNS = {"CRDT": 1, "DBIT": -1}


def is_camt(start: str) -> bool:
    return bool(re.match(r"(?s)\s*(?=<).*?([<:]BkToCstmr|xsd:camt\.05[234]|<!DOCTYPE Document)", start))


def read_camt(text: str, reading: Reading, _settings: SourceSettings) -> BankFile:
    found = BankFile(reading)
    lines: dict[str, list[BookedLine]] = defaultdict(list)  # Those of the open statement, by currency.

    def take(element: Element, parent: Element) -> bool:
        if parent.name == "BkToCstmrDbtCdtNtfctn":
            raise not_a_statement(parent.line, "a notification (camt.054), and not a statement", TITLE)
        if element.name == "Ntry":
            if parent.name not in _BALANCES:
                raise UnreadError(element.line, "<Ntry> stands outside a statement")
            reading.rows += 1
            amount, currency = _money(element, parent)
            if _is_booked(element):
                lines[currency].append(_booked_line(element, amount, currency, _account(parent, "Acct")))
            else:
                found.left.append(LeftRow(element.line, NOT_BOOKED, amount, currency))
        elif element.name in _BALANCES:
            balances, account = _balances(element), _account(element, "Acct")
            for currency in dict.fromkeys([*balances, *lines]):
                opening, closing = _opening_and_closing(balances[currency])
                stated = opening, closing, lines.pop(currency, []), _covers(element, closing)
                found.statements.append(BankStatement(reading.file, TITLE, account, currency, *stated))
        return element.name == "Ntry" or element.name in _BALANCES

    read_xml(text, take)
    if not (found.statements or found.left):
        raise UnreadError(1, "there is no statement (<Stmt>) with a balance or a line in it")
    return found


def _balances(statement: Element) -> dict[str, dict[str, list[Balance]]]:
    """The booked balances, by currency and kind."""
    balances: dict[str, dict[str, list[Balance]]] = defaultdict(lambda: defaultdict(list))
    for balance in statement.all("Bal"):
        kind = balance.text_of("Tp/CdOrPrtry/Cd", "Tp/Cd", "Tp/CdOrPrtry/Prtry")
        if kind in _BALANCES[statement.name]:
            amount, currency = _money(balance, statement)
            balances[currency][kind].append(Balance(amount, balance.one("Dt/Dt", "Dt/DtTm").day(), balance.line))
    return balances


def _covers(statement: Element, closing: Balance | None) -> tuple[date, date] | None:
    start, end = statement.first("FrToDt/FrDtTm"), statement.first("FrToDt/ToDtTm")
    if not (start and end):
        return None
    # Some banks end the span at the next midnight, and some give the days on which the file was made.
    first, last = start.day(), closing.day if closing else end.day()
    return (first, last) if first <= last <= end.day() else None


def _is_booked(entry: Element) -> bool:
    status = entry.text_of("Sts/Cd", "Sts/Prtry", "Sts").upper()
    if status not in ("BOOK", "", "PDNG", "INFO", "FUTR"):
        raise UnreadError(entry.line, f"the status {shown(status)} is neither booked nor pending")
    return status in ("BOOK", "")


def _booked_line(entry: Element, amount: Decimal, currency: str, own_account: str) -> BookedLine:
    day = entry.one("BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm").day()
    is_reversal = entry.text_of("RvslInd").lower() in ("true", "1")
    booked = BookedLine(day, amount, entry.line, text=entry.text_of("AddtlNtryInf"), is_reversal=is_reversal)
    details = entry.all("NtryDtls/TxDtls")
    parts = [
        _described(replace(booked, amount=share, line=detail.line), [detail], own_account)
        for detail in details
        if len(details) > 1 and (share := _amount_of_detail(detail, amount, currency)) is not None
    ]
    is_split = len(parts) == len(details) and total(part.amount for part in parts) == amount
    described = _described(booked, details, own_account)
    return replace(described, parts=parts) if parts and is_split else described


def _money(element: Element, statement: Element) -> tuple[Decimal, str]:
    """The signed amount and its currency. `CdtDbtInd` is the direction of the money, in a reversal too."""
    amount, side = element.one("Amt"), element.one("CdtDbtInd")
    if side.text not in _SIGNS:
        raise UnreadError(side.line, f"{shown(side.text)} is neither CRDT nor DBIT")
    size = exact_amount(amount.text, amount.line)
    if size < 0 and side.text == "CRDT":
        raise UnreadError(amount.line, f"the credit {shown(amount.text)} is negative")
    currency = currency_code(amount.currency or statement.text_of("Acct/Ccy"), amount.line)
    return abs(size) * _SIGNS[side.text] + 0, currency


def _opening_and_closing(by_kind: dict[str, list[Balance]]) -> tuple[Balance | None, Balance | None]:
    """The balances at both ends. The pages of a long statement open or close with an interim balance."""
    interim = by_kind["ITBD"]
    openings, closings = by_kind["OPBD"] or by_kind["PRCD"], by_kind["CLBD"]
    if not openings and len(interim) + bool(closings) > 1:
        openings = [interim.pop(0)]
    closings = closings or interim
    opening = min(openings, key=lambda balance: balance.day, default=None)
    return opening, max(reversed(closings), key=lambda balance: balance.day, default=None)


def _account(element: Element, path: str) -> str:
    return element.text_of(*(f"{path}/Id/{form}" for form in ("IBAN", "Othr/Id", "BBAN", "PrtryAcct/Id")))


def _amount_of_detail(detail: Element, of_line: Decimal, currency: str) -> Decimal | None:
    sign = _SIGNS.get(detail.text_of("CdtDbtInd"), -1 if of_line < 0 else 1)
    for path in "Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt":
        if (amount := detail.first(path)) and amount.currency in (currency, ""):
            with suppress(UnreadError):  # The line then stands whole.
                return sign * exact_amount(amount.text, amount.line)
    return None


def _described(booked: BookedLine, details: list[Element], own_account: str) -> BookedLine:
    is_reversal = booked.is_reversal or (bool(details) and all(detail.first("RtrInf") for detail in details))
    parties = [_other_party(detail, booked.amount, own_account, is_reversal=is_reversal) for detail in details]
    texts, references = [], []
    for detail in details:
        texts += detail.texts("RmtInf/Ustrd", "RmtInf/Strd/AddtlRmtInf", "AddtlTxInf", "RtrInf/AddtlInf")
        texts += detail.texts("RltdPties/UltmtDbtr/Nm", "RltdPties/UltmtDbtr/Pty/Nm") if booked.amount > 0 else []
        references += detail.texts(
            "RmtInf/Strd/CdtrRefInf/Ref",
            "RmtInf/Strd/CdtrRefInf/CdtrRef",
            "RmtInf/Strd/RfrdDocInf/Nb",
            "Refs/EndToEndId",
        )
    return replace(
        booked,
        party=joined(*(name for name, _ in parties)),
        party_account=parties[0][1] if len(set(parties)) == 1 else "",
        text=joined(*texts, booked.text),
        reference=joined(*filter(is_reference, references)),
        is_reversal=is_reversal,
    )


def _other_party(detail: Element, amount: Decimal, own_account: str, *, is_reversal: bool) -> tuple[str, str]:
    """The other party's name and account. Banks differ on its role, above all in a payment that came back."""
    usual, other = ("Dbtr", "Cdtr") if amount > 0 else ("Cdtr", "Dbtr")
    for role in usual, other:
        name = detail.text_of(f"RltdPties/{role}/Nm", f"RltdPties/{role}/Pty/Nm")
        account = _account(detail, f"RltdPties/{role}Acct")
        is_other_party = not is_same_number(account, own_account) if account else role == usual or is_reversal
        if (name or account) and is_other_party:
            return name, account
    return "", ""
