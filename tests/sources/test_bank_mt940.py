"""MT940 is read as banks write it, and a damaged file is refused with its line."""

from datetime import date

import pytest
from bank_support import IBAN, read, refusal


def mt940(*rows, opening="60F:C241001EUR10,00", closing="62F:C241031EUR15,00", account=IBAN):
    return "\n".join([":20:STARTUMS", f":25:{account}", ":28C:1/1", f":{opening}", *rows, f":{closing}", "-", ""])


GOOD = mt940(":61:2410021002C5,00NTRFNONREF", ":86:Rent")


def test_signs_and_booking_days():
    found = read(
        mt940(
            ":61:2410041002RC1,NTRFNONREF",
            ":61:2410021002RDR2,5NTRFNONREF",
            ":61:2402300301DR6,00N024NONREF",
            ":61:2311150105C000000000007,00NMSC",
            ":61:240230D1,00NCHG",
        )
    )
    assert [(row.day, row.amount, row.is_reversal) for row in found.rows] == [
        ("2024-10-02", "-1.00", True),
        ("2024-10-02", "2.50", True),
        ("2024-03-01", "-6.00", False),
        ("2024-01-05", "7.00", False),
        ("2024-02-29", "-1.00", False),
    ]


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        (
            "166?00GUTSCHRIFT?20EREF+E-7?21MREF+9?22SVWZ+Rechnung von Mai, INV-?231001 um 16\n"
            ":20:37?31DE1?32Müller G?33mbH",
            ("Müller GmbH", "DE1", "Rechnung von Mai, INV-1001 um 16:20:37", "E-7"),
        ),
        ("805?00ENTGELT", (None, None, "ENTGELT", None)),
        ("/EREF/NOTPROVIDED//CNTP/NL1/INGBNL2A/Jansen///REMI/USTD//INV/10\n01/", ("Jansen", "NL1", "INV/1001", None)),
        ("/TRTP/SEPA/IBAN/NL2/NAME/De Wit/REMI/Huur/EREF/77", ("De Wit", "NL2", "Huur", "77")),
        ("ACME LTD\nINV 7\n:86:THANKS", (None, None, "ACME LTD INV 7 THANKS", None)),
    ],
)
def test_payer_text_and_reference(details, expected):
    (row,) = read(mt940(":61:241002C5,00NTRFNONREF//B1", f":86:{details}")).rows
    assert row[5:9] == expected


def test_a_long_reference_as_asn_bank_gives():
    (row,) = read(mt940(":61:2410021002D5,00NOVBNL47INGB9999999999\nhr gjlm paulissen")).rows
    assert (row.amount, row.reference, row.text) == ("-5.00", "NL47INGB9999999999", "hr gjlm paulissen")


def test_pages_in_envelopes_with_equal_lines_and_a_balance_without_its_currency():
    line = ":61:241002C5,00NTRFNONREF\n:86:Rent"
    pages = [
        mt940(line, line.replace("C5", "D5"), closing="62M:C24100210,00", account=f"BANKDEFF/{IBAN}EUR"),
        mt940(line, opening="60M:C241002EUR10,00", closing="62F:C24100215,"),
        mt940(opening="60F:D241001USD1,", closing="62F:D241001USD1,", account="123/456"),
    ]
    found = read("".join(f"{{1:F01BANK}}{{2:I940}}{{4:\r\n{page.strip()}}}{{5:{{CHK:0}}}}" for page in pages))
    assert found.balances == [("10.00", "10.00"), ("10.00", "15.00"), ("-1.00", "-1.00")]
    assert [(row.account, row.amount, row.at) for row in found.rows] == [
        (IBAN, "5.00", "1.txt:6"),
        (IBAN, "-5.00", "1.txt:8"),
        (IBAN, "5.00", "1.txt:16"),
    ]


@pytest.mark.parametrize(
    ("written", "reference"),
    [
        ("1002C5,50 NTRFR-7//B1", "R-7"),
        ("1002C5.50NTRFNONREF", None),
        ("    CR 5,5NTRF R-7", "R-7"),
        ("C5,50", None),
        ("C5,50NONREF", None),
        ("C5,50//B1", None),
        ("C5,50 77001", "77001"),
        ("1002CR\n5,50N062NONREF", None),
    ],
)
def test_a_line_with_spaces_a_point_or_no_type_code(written, reference):
    (row,) = read(mt940(f":61:241002{written}")).rows
    assert (row.day, row.amount, row.reference, row.text) == ("2024-10-02", "5.50", reference, None)


def test_balances_with_a_point_or_the_day_of_a_new_account():
    found = read(mt940(":61:241002D5.5NTRF", opening="60F:C000000EUR0", closing="62F:D241031EUR 5.50"))
    assert (found.balances, found.statements[0].opening.day) == ([("0.00", "-5.50")], date(2024, 10, 2))


@pytest.mark.parametrize("opened", ["240901", "241001"])
def test_an_opening_balance_that_is_dated_before_the_last_closing_one_follows_it(opened):
    later = mt940(":61:241104C1,NTRF", opening=f"60F:C{opened}EUR15,00", closing="62F:C241130EUR16,00")
    for found in read(GOOD + later), read(later, GOOD):
        assert sorted(statement.opening.day for statement in found.statements) == [
            date(2024, 10, 1),
            date(2024, 10, 31),
        ]
        assert (sorted(found.each("amount")), found.warnings) == (["1.00", "5.00"], [])


def test_so_does_one_whose_lines_are_dated_among_those_of_the_last():
    first = mt940(":61:241002C2,NTRF", ":61:241020C1,NTRF", ":61:241028C2,NTRF")
    lines = ":61:241010C7,NTRF", ":61:241020C1,NTRF", ":61:241104C1,NTRF"
    found = read(first + mt940(*lines, opening="60F:C240930EUR15,00", closing="62F:C241130EUR24,00"))
    assert (len(found.rows), found.warnings) == (6, [])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("!Type:Bank\nD10/02/2024\nT-5.00\nPRent\n^\n", "QIF"),
        ("01,BANK,FIRM,241003,0600,1,,,2/\n02,FIRM,BANK,1,241002,,USD,2/\n03,1234,USD,010,1000,,/\n", "BAI2"),
        ("0000002102472505".ljust(127) + "2\n" + "12".ljust(128), "CODA"),
        ("0130004".ljust(120) + "\n" + "0430004".ljust(120), "CFONB 120"),
        ("11" + "0" * 30 + "2" + "0" * 14 + "9783".ljust(33), "Norma 43"),
    ],
)
def test_another_format_is_refused_by_its_name(text, name):
    assert refusal(text).startswith(f"1.txt:1: this is {name}, which is not read. Download camt.053, MT940, OFX or CSV")


def test_one_that_does_not_add_up_is_read_as_it_stands():
    assert read(GOOD.replace("C5,00", "C4,00")).balances == [("10.00", "15.00")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD[: GOOD.index(":62F")], "1.txt:6: the file is cut short"),
        (GOOD[:-7], "1.txt:7: 'C241031EUR1' is not a balance"),
        (GOOD + ":20:NEXT\n:25:1", "1.txt:10: the file is cut short"),
        (GOOD[: GOOD.index(":62F")] + GOOD, "1.txt:10: a statement starts here, but the one above has no closing"),
        (GOOD.replace("C5,00", "C1.005,50"), "1.txt:5: '2410021002C1.005,50NTRFNONREF' is not a line"),
        (GOOD.replace("C5,00", "C1 005,50"), "1.txt:5: '2410021002C1 005,50NTRFNONREF' is not a line"),
        (GOOD.replace("C5,00", "C5,0,0"), "1.txt:5: '2410021002C5,0,0NTRFNONREF' is not a line"),
        (GOOD.replace("2410021002", "2413021002"), "1.txt:5: '2413021002C5,00NTRFNONREF' is not a line"),
        (GOOD.replace("EUR15", "USD15"), "1.txt:7: the statement opens in EUR but closes in USD"),
        (GOOD.replace(":60F:C241001EUR10,00\n", ""), "1.txt:4: this stands in no statement"),
        (GOOD.replace(":60F:C241001EUR10,00", ":34F:EUR0,"), "1.txt:4: this is an interim report (MT942)"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_damaged_file_is_refused_with_its_line(text, message, caplog):
    assert refusal(text).startswith(message)
    assert not caplog.records
