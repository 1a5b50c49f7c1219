"""ISO 20022 camt.053, in any version."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal

from tieout.errors import InputError, Location, Problem, shown
from tieout.model.statements import Balance
from tieout.money import total
from tieout.reading.part import Reading
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.account_names import is_same_number
from tieout.sources.bank.elements import Element, read_xml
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

TITLE = "camt.053"

_OTHER_MESSAGES = {"BkToCstmrAcctRpt": "a report (camt.052)", "BkToCstmrDbtCdtNtfctn": "a notification (camt.054)"}
_SIGNS = {"CRDT": 1, "DBIT": -1}


def is_camt(start: str) -> bool:
    return start.lstrip().startswith("<") and bool(
        re.search(r"[<:]BkToCstmr|xsd:camt\.05[234]|<!DOCTYPE Document", start)
    )


def read_camt(text: str, reading: Reading, _currency: str) -> BankFile:
    reader = _Reader(reading)
    read_xml(text, reading.file, reader.take)
    if not reader.found.statements:
        raise malformed(reading.file, 1, "there is no statement (<Stmt>) with a balance or a line in it")
    return reader.found


class _Reader:
    def __init__(self, reading: Reading) -> None:
        self.found, self._file = BankFile(reading), reading.file
        self._lines: dict[str, list[BookedLine]] = defaultdict(list)  # Those of the open statement, by currency.

    def take(self, element: Element, parent: Element) -> bool:
        if parent.name in _OTHER_MESSAGES:
            advice = setting_advice(source_section(self._file), "ignore", True)
            found = f"this is {_OTHER_MESSAGES[parent.name]}, and not a statement"
            raise InputError(
                Problem.at(Location(self._file, parent.line), found, f"Download camt.053 instead. {advice}")
            )
        if element.name == "Ntry":
            if parent.name != "Stmt":
                raise malformed(self._file, element.line, "<Ntry> stands outside a statement")
            self.found.reading.rows += 1
            self._add_line(element, parent)
        elif element.name == "Stmt":
            self._add_statement(element)
        return element.name in ("Ntry", "Stmt")

    def _add_statement(self, statement: Element) -> None:
        balances: dict[str, dict[str, list[Balance]]] = defaultdict(lambda: defaultdict(list))
        for balance in statement.all("Bal"):
            kind = balance.text_of("Tp/CdOrPrtry/Cd", "Tp/Cd", "Tp/CdOrPrtry/Prtry")
            if kind in ("OPBD", "PRCD", "CLBD", "ITBD"):
                amount, currency = self._money(balance, statement)
                day = self._day(balance.one(self._file, "Dt/Dt", "Dt/DtTm"))
                balances[currency][kind].append(Balance(amount, day, balance.line))
        for currency in dict.fromkeys([*balances, *self._lines]):
            opening, closing = _opening_and_closing(balances[currency])
            lines, covers = self._lines.pop(currency, []), self._covers(statement, closing)
            self.found.statements.append(
                BankStatement(self._file, TITLE, _account(statement, "Acct"), currency, opening, closing, lines, covers)
            )

    def _covers(self, statement: Element, closing: Balance | None) -> tuple[date, date] | None:
        start, end = statement.first("FrToDt/FrDtTm"), statement.first("FrToDt/ToDtTm")
        if not (start and end):
            return None
        first, last = self._day(start), self._day(end)
        # Some banks end the span at the next midnight, and some give the days on which the file was made.
        last = min(last, closing.day) if closing else last
        return (first, last) if first <= last and (not closing or last == closing.day) else None

    def _add_line(self, element: Element, statement: Element) -> None:
        amount, currency = self._money(element, statement)
        status = element.text_of("Sts/Cd", "Sts/Prtry", "Sts").upper()
        if status in ("PDNG", "INFO", "FUTR"):
            self.found.left.append(LeftRow(element.line, NOT_BOOKED, amount, currency))
            return
        if status not in ("BOOK", ""):
            raise malformed(self._file, element.line, f"the status {shown(status)} is neither booked nor pending")
        day = self._day(element.one(self._file, "BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm"))
        is_reversal = element.text_of("RvslInd").lower() in ("true", "1")
        booked = BookedLine(day, amount, element.line, text=element.text_of("AddtlNtryInf"), is_reversal=is_reversal)
        details, own_account = element.all("NtryDtls/TxDtls"), _account(statement, "Acct")
        amounts = [_amount_of_detail(detail, amount, currency) for detail in details]
        known = [share for share in amounts if share is not None]
        parts = []
        if len(known) == len(details) > 1 and total(known) == amount:
            for detail, share in zip(details, known, strict=True):
                parts.append(_described(replace(booked, amount=share, line=detail.line), [detail], own_account))
        self._lines[currency].append(replace(_described(booked, details, own_account), parts=parts))

    def _money(self, element: Element, statement: Element) -> tuple[Decimal, str]:
        """The signed amount and its currency. `CdtDbtInd` is the direction of the money, in a reversal too."""
        amount, side = element.one(self._file, "Amt"), element.one(self._file, "CdtDbtInd")
        if side.text not in _SIGNS:
            raise malformed(self._file, side.line, f"{shown(side.text)} is neither CRDT nor DBIT")
        size = exact_amount(amount.text, self._file, amount.line)
        if size < 0 and side.text == "CRDT":
            raise malformed(self._file, amount.line, f"the credit {shown(amount.text)} is negative")
        currency = currency_code(amount.currency or statement.text_of("Acct/Ccy"), self._file, amount.line)
        return abs(size) * _SIGNS[side.text] + 0, currency

    def _day(self, element: Element) -> date:
        written = re.match("([0-9]{4})-([0-9]{2})-([0-9]{2})(?![0-9])", element.text)
        if day := written and real_day(*written.groups()):
            return day
        raise malformed(self._file, element.line, f"{shown(element.text)} is not a date")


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
            with suppress(InputError):  # The line then stands whole.
                return sign * exact_amount(amount.text, "", amount.line)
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
