"""OFX is read in both its forms, and a damaged file is refused with its line."""

import re
import tomllib
from datetime import date
from pathlib import Path

import pytest
from bank_support import read, refusal
from closes import sign

import tieout
from tieout.settings import advice_in


def line(amount, more="<NAME>Acme", day="20241002"):
    return f"<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>{day}<TRNAMT>{amount}<FITID>1{more}</STMTTRN>"


def ofx(*lines, as_of="20241031"):
    return "\n".join(
        [
            "OFXHEADER:100\nENCODING:USASCII\n",
            "<OFX><BANKMSGSRSV1><STMTRS><CURDEF>USD<BANKACCTFROM><BANKID>1<ACCTID>12345678</BANKACCTFROM>",
            "<BANKTRANLIST><DTSTART>20241001<DTEND>20241031",
            *lines,
            f"</BANKTRANLIST><LEDGERBAL><BALAMT>15.00<DTASOF>{as_of}</LEDGERBAL><AVAILBAL><BALAMT>99</AVAILBAL>",
            "</STMTRS></BANKMSGSRSV1></OFX>",
        ]
    )


GOOD = ofx(line("-5.00"))


def test_repeated_ids_decimal_commas_empty_tags_and_utf8_under_an_ascii_header():
    found = read(
        ofx(
            line("  -5,50", "<NAME><MEMO>Café R&D &amp; 1 < 2", day="20241002233000.000[-5:EST]"),
            line("-5,50", "<NAME>Other<CHECKNUM>0"),
            line("+1,234.50", "<PAYEE><NAME>Acme</PAYEE><REFNUM>INV-7<BANKACCTTO><ACCTID>9</BANKACCTTO>"),
        )
    )
    assert [(row.day, *row[3:9]) for row in found.rows] == [
        ("2024-10-02", "-5.50", "USD", None, None, "Café R&D & 1 < 2", None),
        ("2024-10-02", "-5.50", "USD", "Other", None, None, None),
        ("2024-10-02", "1234.50", "USD", "Acme", "9", None, "INV-7"),
    ]
    assert found.balances == [(None, "15.00")]
    assert (found.statements[0].account, found.statements[0].covers[1]) == ("12345678", date(2024, 10, 31))


def test_a_card_in_xml_on_one_line():
    entry = (
        "<STMTTRN><DTPOSTED>20241002</DTPOSTED><TRNAMT>-1</TRNAMT><NAME/><MEMO><![CDATA[<b> &amp; ]]></MEMO></STMTTRN>"
    )
    found = read(
        '<?xml version="1.0"?><?OFX OFXHEADER="200"?><OFX><CCSTMTRS><CURDEF></CURDEF><CCACCTFROM><ACCTID>XX1234'
        f"</ACCTID></CCACCTFROM><BANKTRANLIST>{entry}<!-- {entry} -->{entry}</BANKTRANLIST><BANKTRANLISTP><STMTTRNP>"
        "<TRNAMT>-2</TRNAMT></STMTTRNP></BANKTRANLISTP></CCSTMTRS></OFX>",
        defaults={"currency": "EUR"},
    )
    assert [(row.account, row.amount, row.currency, row.text) for row in found.rows] == [
        ("XX1234", "-1.00", "EUR", "<b> &amp;")
    ] * 2
    assert found.left == {"lines that the bank has not booked": 1}


def test_debits_without_a_sign_go_out_with_a_warning():
    found = read(ofx(line("5.00"), line("7.00").replace("DEBIT", "CREDIT"), line("9.00").replace("DEBIT", "CHECK")))
    assert found.each("amount") == ["-5.00", "7.00", "-9.00"]
    assert "gives no amount a sign" in found.warnings[0]


def test_a_plus_is_a_sign():
    found = read(ofx(line("+5.00")))
    assert (found.each("amount"), found.warnings) == (["5.00"], [])


def test_a_type_that_can_go_either_way_is_asked_about():
    text = ofx(line("5.00"), line("7.00").replace("DEBIT", "CREDIT"), line("9.00").replace("DEBIT", "POS"))
    assert refusal(text).startswith("1.txt:8: no amount has a sign, and 'POS' can go either way")
    assert refusal(text).endswith('put: money_out = ["DEBIT", "POS"]')
    found = read(text, money_out=["DEBIT", "POS"])
    assert (found.each("amount"), found.warnings) == (["-5.00", "7.00", "-9.00"], [])
    assert read(text, money_out=[]).each("amount") == ["5.00", "7.00", "9.00"]


def test_so_are_signs_that_run_against_the_types():
    text = ofx(line("5.00"), line("-7.00").replace("DEBIT", "CREDIT"))
    assert refusal(text).endswith('put: positive = "money in" or positive = "money out"')
    turned = read(text, positive="money out", balance="owed")
    assert (turned.each("amount"), turned.balances) == (["-5.00", "7.00"], [(None, "-15.00")])
    assert read(text, positive="money in").each("amount") == ["5.00", "-7.00"]


def test_a_payment_to_a_card_comes_in():
    card = ofx(line("5.00").replace("DEBIT", "PAYMENT")).replace("STMTRS", "CCSTMTRS")
    assert (read(card).each("amount"), read(card).warnings) == (["5.00"], [])


def test_the_lines_may_give_the_currency_that_the_statement_lacks():
    found = read(ofx(line("- 1 006,60", "<CURRENCY><CURRATE>1.0<CURSYM>AUD</CURRENCY>")).replace("USD", ""))
    assert (found.each("amount"), found.each("currency")) == (["-1006.60"], ["AUD"])


def test_a_balance_with_no_date_is_not_given_one():
    found = read(ofx(line("-5.00"), as_of="00000000"))
    assert (found.balances, found.caveats) == (
        [(None, None)],
        ["The balance at 1.txt:7 has no date, and so proves nothing."],
    )


@pytest.mark.parametrize(
    ("as_of", "day"),
    [
        ("20241031000000", 30),
        ("20241031000000.000[-5:EST]", 30),
        ("20241031", 31),
        ("20241031000001", 31),
        ("20241002000000", 2),
    ],
)
def test_a_balance_at_midnight_is_the_day_befores_unless_its_day_has_a_line(as_of, day):
    (statement,) = read(ofx(line("-5.00"), as_of=as_of)).statements
    assert statement.closing.day == statement.covers[1] == date(2024, 10, day)


def of_account(marks, *lines):
    return ofx(*lines).replace("<BANKID>1", marks)


@pytest.mark.parametrize(
    ("marks", "name"),
    [("<BANKID>1<ACCTTYPE>SAVINGS", "12345678 savings"), ("<BANKID>77<ACCTTYPE>CHECKING", "12345678 77")],
)
def test_one_number_with_another_bank_or_type_is_another_account(marks, name):
    checking, other = of_account("<BANKID>001<ACCTTYPE>CHECKING", line("-5.00")), of_account(marks, line("-7.00"))
    for files in [checking, other], [other, checking], [other + checking]:
        assert {row.amount: row.account for row in read(*files).rows} == {"-5.00": "12345678", "-7.00": name}
    assert read(other).each("account") == ["12345678"]


def test_the_older_of_them_keeps_its_name():
    savings = of_account("<ACCTTYPE>SAVINGS", line("-7.00", day="20240902"))
    found = read(of_account("<ACCTTYPE>CHECKING", line("-5.00")), savings)
    assert found.each("account") == ["12345678 checking", "12345678"]


def test_their_decided_names_stay_when_the_older_download_is_put_away():
    old, savings = (of_account("<ACCTTYPE>SAVINGS", line("-7.00", day=day)) for day in ("20240902", "20241002"))
    checking = of_account("<ACCTTYPE>CHECKING", line("-5.00"))
    decided = read(checking, savings, old).rows
    assert read(checking, savings, decided=decided).each("account") == ["12345678 checking", "12345678"]
    assert read(checking, decided=decided).each("account") == ["12345678 checking"]


@pytest.mark.slow
def test_their_signed_names_stay_when_the_downloads_are_put_away():
    def download(name, type_, amount, day):
        text = of_account(f"<ACCTTYPE>{type_}", line(amount, day=day))
        Path("books/sources", name).write_text(re.sub("<LEDGERBAL>.*</LEDGERBAL>", "", text))

    Path("books/sources").mkdir(parents=True)
    download("old.ofx", "SAVINGS", "-7.00", "20240902")
    download("checking.ofx", "CHECKING", "-5.00", "20241002")
    download("savings.ofx", "SAVINGS", "-6.00", "20241003")
    sign("books", "2024-10")
    for put_away in Path("books/sources").iterdir():
        put_away.unlink()
    download("checking 2.ofx", "CHECKING", "-1.00", "20241102")
    download("savings 2.ofx", "SAVINGS", "-2.00", "20241103")
    accounts = tieout.close("books", period="2024-11").accounts
    assert {account.account: account.money_out for account in accounts} == {"12345678 checking": 1, "12345678": 2}


def test_the_same_lines_under_another_bank_code_or_none_are_one_account():
    assert read(GOOD, of_account("<BANKID>2", line("-5.00")), of_account("", line("-5.00"))).each("account") == [
        "12345678"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD[: GOOD.index("</BANKTRANLIST>")], "1.txt:6: the file is cut short"),
        (GOOD[:-3], "1.txt:8: the file is cut short"),
        (GOOD[:20], "1.txt:2: the file ends, and has no statement"),
        (GOOD.replace("</STMTTRN>", ""), "1.txt:7: </BANKTRANLIST> stands where <STMTTRN> of line 6 is open"),
        (GOOD.replace("<STMTTRN>", "").replace("</STMTTRN>", ""), "1.txt:6: <TRNAMT> stands outside a line"),
        (GOOD.replace("<FITID>", "<TRNAMT>"), "1.txt:6: <STMTTRN> has <TRNAMT> twice"),
        (GOOD.replace("-5.00", ""), "1.txt:6: '' is not an amount"),
        (GOOD.replace("20241002", "20241302"), "1.txt:6: '20241302' is not a date"),
        (GOOD.replace("<OFX>", "<!DOCTYPE OFX><OFX>"), "1.txt:4: XML with a DOCTYPE is not read"),
        (GOOD.replace("Acme", "<A>" * 100_000), "1.txt:6: elements are nested more than 64 deep"),
        (GOOD.replace("Acme", "<CURRENCY><CURRATE>1.1<CURSYM>EUR</CURRENCY>"), "1.txt:6: this line is in 'EUR'"),
        (GOOD.replace("Acme", "<CURRENCY><CURRATE>10<CURSYM>EUR</CURRENCY>"), "1.txt:6: this line is in 'EUR'"),
        (GOOD.replace("USD", ""), "1.txt:4: the statement names no currency (<CURDEF>)"),
        (GOOD.replace("STMTRS", "INVSTMTRS"), "1.txt:4: this is a statement of investments"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_damaged_file_is_refused_with_its_line(text, message):
    assert refusal(text).startswith(message)


WITH_BALANCES_AS_LINES = ofx(
    line("20.00", "<MEMO>Saldo Anterior"),
    line("-5.00", "<NAME>Papelaria Ferro"),
    line("15.00", "<NAME>SALDO DO DIA 02/10/2024<MEMO>SALDO DO DIA"),
)


@pytest.mark.parametrize(("kind", "amounts"), [("remark", ["-5.00"]), ("line", ["20.00", "-5.00", "15.00"])])
def test_a_line_that_is_called_a_balance_is_asked_about(kind, amounts):
    message = refusal(WITH_BALANCES_AS_LINES)
    assert "may be a line or a balance" in message
    (answer,) = (value for _, _, value in advice_in(message) if kind in value)
    found = read(WITH_BALANCES_AS_LINES, **tomllib.loads(f"rows = {answer}"))
    assert found.each("amount") == amounts
    assert sum(found.left.values()) == 3 - len(amounts)


def test_a_balance_with_no_figure_is_left_out_but_a_line_with_none_is_refused():
    found = read(ofx(line("-5.00"), line("   .  ", "<MEMO>SALDO DIA")))
    assert (found.each("amount"), found.left) == (["-5.00"], {"balances that are listed among the lines": 1})
    assert "is not an amount" in refusal(ofx(line("   .  ")))


def test_a_line_that_only_mentions_a_balance_is_a_line():
    lines = line("-5.00", "<NAME>New Balance"), line("9.00", "<NAME>Acme<MEMO>Final balance")
    assert read(ofx(*lines)).each("amount") == ["-5.00", "9.00"]
