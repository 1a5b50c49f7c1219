"""camt.053 is read in its versions, and a damaged one is refused with its line."""

import pytest
from bank_support import IBAN, read, refusal


def money(amount, currency="EUR"):
    side = "DBIT" if amount.startswith("-") else "CRDT"
    return f'<Amt Ccy="{currency}">{amount.lstrip("-")}</Amt><CdtDbtInd>{side}</CdtDbtInd>'


def balance(kind, amount, day="2024-10-01", currency="EUR"):
    return f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{money(amount, currency)}<Dt><Dt>{day}</Dt></Dt></Bal>"


def entry(amount, *details, status="BOOK", more="", currency="EUR"):
    days = "<BookgDt><DtTm>2024-10-02T23:30:00-05:00</DtTm></BookgDt><ValDt><Dt>2024-10-04</Dt></ValDt>"
    inner = "".join(f"<TxDtls>{detail}</TxDtls>" for detail in details)
    return f"<Ntry>{money(amount, currency)}{more}<Sts>{status}</Sts>{days}<NtryDtls>{inner}</NtryDtls></Ntry>"


def statement(*rows, account=IBAN):
    return "\n".join([f"<Stmt><Acct><Id><IBAN>{account}</IBAN></Id></Acct>", *rows, "</Stmt>"])


def camt(*statements):
    start = '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>'
    return "\n".join([start, *statements, "</BkToCstmrStmt></Document>"])


def payer(name, amount=""):
    size = amount and f'<AmtDtls><TxAmt><Amt Ccy="EUR">{amount}</Amt></TxAmt></AmtDtls>'
    return f"{size}<RltdPties><Dbtr><Pty><Nm>{name}</Nm></Pty></Dbtr></RltdPties>"


GOOD = camt(statement(balance("OPBD", "10.00"), balance("CLBD", "15.00"), entry("5.00", payer("Müller"))))


def test_a_line_keeps_its_booking_day_payer_text_and_references():
    detail = (
        "<Refs><EndToEndId>NOTPROVIDED</EndToEndId></Refs><RltdPties><Dbtr><Nm>A &amp; B</Nm></Dbtr>"
        "<DbtrAcct><Id><IBAN>NL00BANK0123456789</IBAN></Id></DbtrAcct><Cdtr><Nm>Us</Nm></Cdtr></RltdPties>"
        "<RmtInf><Ustrd>Fee for</Ustrd><Ustrd>May</Ustrd><Strd><RfrdDocInf><Nb>INV-7</Nb></RfrdDocInf>"
        "<CdtrRefInf><Ref>RF18539</Ref></CdtrRefInf></Strd></RmtInf>"
    )
    (row,) = read(camt(statement(entry("5.00", detail, status="<Cd>BOOK</Cd>")))).rows
    assert (row.account, row.day, row.amount, row.at) == (IBAN, "2024-10-02", "5.00", "1.txt:3")
    assert row[5:9] == ("A & B", "NL00BANK0123456789", "Fee for May", "RF18539 INV-7")


def test_a_reversal_keeps_its_direction_and_a_pending_line_is_left():
    reversal = entry("-5.00", payer("Acme"), more="<RvslInd>true</RvslInd>")
    found = read(camt(statement(reversal, entry("7.00", status="PDNG"))))
    assert [(row.amount, row.party, row.is_reversal) for row in found.rows] == [("-5.00", "Acme", True)]
    assert found.left == {"lines that the bank has not booked": 1}


def test_a_batch_is_split_only_when_its_details_add_up():
    whole = entry("9.00", payer("C", "4.00"), payer("D", "4.00"))
    found = read(camt(statement(entry("5.00", payer("A", "2.00"), payer("B", "3.00")), whole)))
    assert [(row.amount, row.party) for row in found.rows] == [("2.00", "A"), ("3.00", "B"), ("9.00", "C D")]


def test_one_file_holds_pages_accounts_and_currencies():
    found = read(
        camt(
            statement(balance("PRCD", "-1.00"), balance("ITBD", "4.00"), balance("CLAV", "99.00"), entry("5.00")),
            statement(balance("ITBD", "4.00"), balance("CLBD", "9.00"), entry("5.00")),
            statement(balance("OPBD", "0", currency="USD"), balance("CLBD", "1.5", currency="USD"), account="X1"),
        ).replace("\n", "")
    )
    assert found.balances == [("-1.00", "4.00"), ("4.00", "9.00"), ("0.00", "1.50")]
    assert [(each.account, each.currency) for each in found.statements][1:] == [(IBAN, "EUR"), ("X1", "USD")]
    assert found.each("amount") == ["5.00", "5.00"]


def test_a_report_is_read_without_its_balance_of_the_hour():
    report = GOOD.replace("BkToCstmrStmt", "BkToCstmrAcctRpt").replace("Stmt>", "Rpt>")
    assert (read(report).each("amount"), read(report).balances) == (["5.00"], [("10.00", "15.00")])
    assert read(report.replace("CLBD", "ITBD")).balances == [("10.00", None)]


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.encode("utf-16"),
        GOOD.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{GOOD}'.encode("latin-1"),
        f'\r\n<?xml version="1.0" encoding="UTF-16"?>{GOOD}\r\n\x1a',
        GOOD.replace("<", "<n:").replace("<n:/", "</n:").replace("xmlns", "xmlns:n"),
    ],
)
def test_it_is_read_however_it_was_saved(saved):
    assert read(saved).each("party") == ["Müller"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD[:-60], "1.txt:5: the file is cut short"),
        (GOOD.replace("Müller", "A & B"), "1.txt:5: the XML is damaged"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n' + GOOD, "1.txt:1: XML with a DOCTYPE is not read"),
        (GOOD.replace("Müller", "<a>" * 100_000), "1.txt:5: elements are nested more than 64 deep"),
        (GOOD.replace(">5.00", ">5e3"), "1.txt:5: '5e3' is not an amount"),
        (GOOD.replace(">5.00", ">-5.00"), "1.txt:5: the credit '-5.00' is negative"),
        (GOOD.replace("2024-10-02", "2024-02-30"), "1.txt:5: '2024-02-30T23:30:00-05:00' is not a date"),
        (GOOD.replace("<CdtDbtInd>CRDT</CdtDbtInd><Sts>", "<Sts>"), "1.txt:5: <Ntry> has no <CdtDbtInd>"),
        (GOOD.replace("BOOK", "BOK"), "1.txt:5: the status 'BOK'"),
        (GOOD.replace("EUR", "E"), "1.txt:5: 'E' is not a currency"),
        (GOOD.replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn"), "1.txt:1: this is a notification (camt.054)"),
        (camt(), "1.txt:1: there is no statement"),
    ],
    ids=lambda value: value[:40],
)
def test_a_damaged_file_is_refused_with_its_line(text, message):
    assert refusal(text).startswith(message)
