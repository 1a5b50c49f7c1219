"""MT940 is read as banks write it, and a damaged file is refused with its line."""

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


def test_one_that_does_not_add_up_is_read_as_it_stands():
    assert read(GOOD.replace("C5,00", "C4,00")).balances == [("10.00", "15.00")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD[: GOOD.index(":62F")], "1.txt:6: the file is cut short"),
        (GOOD[:-7], "1.txt:7: 'C241031EUR1' is not a balance"),
        (GOOD + ":20:NEXT\n:25:1", "1.txt:10: the file is cut short"),
        (GOOD[: GOOD.index(":62F")] + GOOD, "1.txt:10: a statement starts here, but the one above has no closing"),
        (GOOD.replace("C5,00", "C5.50"), "1.txt:5: '2410021002C5.50NTRFNONREF' is not a line"),
        (GOOD.replace("C5,00", "C5,0,0"), "1.txt:5: '2410021002C5,0,0NTRFNONREF' is not a line"),
        (GOOD.replace("2410021002", "2413021002"), "1.txt:5: '2413021002C5,00NTRFNONREF' is not a line"),
        (GOOD.replace("EUR15", "USD15"), "1.txt:7: the statement opens in EUR but closes in USD"),
        (GOOD.replace(":60F:C241001EUR10,00\n", ""), "1.txt:4: this stands in no statement"),
        (GOOD.replace(":60F:C241001EUR10,00", ":34F:EUR0,"), "1.txt:5: this is an interim report (MT942)"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_damaged_file_is_refused_with_its_line(text, message, caplog):
    assert refusal(text).startswith(message)
    assert not caplog.records
