"""Made-up bank statements, written plainly in each format.

Each writer takes `(path, account, currency, opening, lines, first_day, last_day)`, with the lines in booking order, and
gives the closing balance. `closing` states another one, for a statement that does not add up.
"""

import csv
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape


class Line(NamedTuple):
    day: date
    amount: Decimal
    party: str = ""
    text: str = ""


def write_camt(path, account, currency, opening, lines, first_day, last_day, closing=None):
    lines, closing = _with_closing(opening, lines, closing)

    def money(amount):
        return f'<Amt Ccy="{currency}">{abs(amount):f}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'

    def balance(kind, amount, day):
        return f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{money(amount)}<Dt><Dt>{day}</Dt></Dt></Bal>"

    def entry(line):
        role = "Cdtr" if line.amount < 0 else "Dbtr"
        return (
            f"<Ntry>{money(line.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{line.day}</Dt></BookgDt><NtryDtls><TxDtls>"
            f"<RltdPties><{role}><Nm>{escape(line.party)}</Nm></{role}></RltdPties>"
            f"<RmtInf><Ustrd>{escape(line.text)}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>"
        )

    number = f"<IBAN>{account}</IBAN>" if account[:2].isupper() else f"<Othr><Id>{escape(account)}</Id></Othr>"
    _write(
        path,
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>',
        f"<Stmt><Id>{last_day}</Id><Acct><Id>{number}</Id><Ccy>{currency}</Ccy></Acct>",
        balance("OPBD", Decimal(opening), first_day),
        balance("CLBD", closing, last_day),
        *map(entry, lines),
        "</Stmt></BkToCstmrStmt></Document>",
    )
    return closing


def write_mt940(path, account, currency, opening, lines, first_day, last_day, closing=None):
    lines, closing = _with_closing(opening, lines, closing)

    def side(amount):
        return "D" if amount < 0 else "C"

    def size(amount):
        return "{},{}".format(*f"{abs(amount):f}".partition(".")[::2])

    def balance(amount, day):
        return f"{side(amount)}{day:%y%m%d}{currency}{size(amount)}"

    rows = [":20:STARTUMS", f":25:{account}", ":28C:1/1", f":60F:{balance(Decimal(opening), first_day)}"]
    for line in lines:
        rows.append(f":61:{line.day:%y%m%d%m%d}{side(line.amount)}{size(line.amount)}NTRFNONREF")
        rows.append(f":86:166?20{line.text}?32{line.party}")
    _write(path, *rows, f":62F:{balance(closing, last_day)}", "-")
    return closing


def write_ofx(path, account, currency, opening, lines, first_day, last_day, closing=None):
    """The format has no opening balance."""
    lines, closing = _with_closing(opening, lines, closing)
    entries = [
        f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{line.day:%Y%m%d}<TRNAMT>{line.amount:f}<FITID>{number}"
        f"<NAME>{escape(line.party)}<MEMO>{escape(line.text)}</STMTTRN>"
        for number, line in enumerate(lines)
    ]
    _write(
        path,
        "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\n",
        f"<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>{currency}<BANKACCTFROM><ACCTID>{escape(account)}</BANKACCTFROM>",
        f"<BANKTRANLIST><DTSTART>{first_day:%Y%m%d}<DTEND>{last_day:%Y%m%d}",
        *entries,
        f"</BANKTRANLIST><LEDGERBAL><BALAMT>{closing:f}<DTASOF>{last_day:%Y%m%d}</LEDGERBAL>",
        "</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>",
    )
    return closing


def write_csv(path, account, currency, opening, lines, first_day, last_day, closing=None):
    """With a running balance, between rows for the opening and the closing one."""
    lines, closing = _with_closing(opening, lines, closing)
    balance = Decimal(opening)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Account", "Date", "Name", "Description", "Amount", "Currency", "Balance"])
        writer.writerow([account, first_day, "", "Opening balance", "", currency, f"{balance:f}"])
        for line in lines:
            balance += line.amount
            writer.writerow([account, line.day, line.party, line.text, f"{line.amount:f}", currency, f"{balance:f}"])
        writer.writerow([account, last_day, "", "Closing balance", "", currency, f"{closing:f}"])
    return closing


WRITERS = {"xml": write_camt, "sta": write_mt940, "ofx": write_ofx, "csv": write_csv}
"""By the usual ending of the file's name."""


def _with_closing(opening, lines, closing):
    lines = [Line(day, Decimal(amount), *words) for day, amount, *words in lines]
    return lines, Decimal(opening) + sum(line.amount for line in lines) if closing is None else Decimal(closing)


def _write(path, *rows):
    Path(path).write_text("\n".join([*rows, ""]), encoding="utf-8")
