"""A line counts once, whichever files show it and whatever they call its account."""

import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from bank_support import IBAN, read, refusal
from statements import WRITERS, Line
from support import seeds

from tieout.sources.bank.account_names import is_same_number

FIRST, LAST = date(2024, 10, 1), date(2024, 10, 31)
PLAIN = "Date,Description,Amount\n"


def on(day, amount, party="Acme", text="Rent"):
    return Line(date(2024, 10, day), Decimal(amount), party, text)


LINES = [on(2, "5.00"), on(14, "-3.20"), on(14, "-3.20"), on(14, "-3.20", "Cafe"), on(20, "7.50"), on(28, "-1.00")]


def written(name, lines=LINES, account=IBAN, opening=100, first=FIRST, last=LAST):
    WRITERS[name[-3:]](name, account, "EUR", opening, lines, first, last)
    return Path(name)


def test_every_format_gives_the_same_ids_and_together_they_count_once():
    files = [written(f"a.{ending}") for ending in WRITERS]
    ids = read(files[0]).each("id")
    assert len(ids) == 6
    for file in [*files[1:], written("b.ofx", LINES[::-1])]:
        assert dict(zip(*map(read(file).each, ("id", "party")), strict=True)) == {
            id_: line.party for id_, line in zip(ids, LINES, strict=True)
        }
    together = read(*files)
    assert (together.each("id"), together.left, together.warnings) == (ids, {"rows given twice": 18}, [])


@pytest.mark.parametrize("seed", seeds(12, quick=4))
def test_statements_cut_anywhere_even_within_a_day_give_each_line_once(seed):
    chance = random.Random(seed)
    lines = [
        Line(FIRST + timedelta(days=number // 5), Decimal(chance.choice(["3.20", "7.01"])), "A") for number in range(20)
    ]
    cuts = [0, *sorted(chance.sample(range(1, 20), 4)), 20]
    files = []
    for number in range(5):
        start = max(0, cuts[number] - chance.choice([0, 0, 1, 3]))
        part, opening = lines[start : cuts[number + 1]], sum(line.amount for line in lines[:start])
        name = f"{number}.{chance.choice(['xml', 'sta', 'csv'])}"
        files.append(written(name, part, opening=opening, first=part[0].day, last=part[-1].day))
    chance.shuffle(files)
    assert sorted(read(*files).each("id")) == sorted(read(written("whole.xml", lines)).each("id"))


def test_a_statement_that_stands_twice_in_one_file_counts_once():
    once = written("a.sta").read_text()
    assert len(read(once + once).rows) == 6
    there_and_back = written("a.sta", [on(2, "5"), on(2, "-5")], first=date(2024, 10, 2)).read_text()
    assert len(read(there_and_back * 2).rows) == 2


def test_without_balances_other_words_make_another_line():
    first, second = PLAIN + "2024-10-02,A,-5\n2024-10-03,B,-5\n", PLAIN + "2024-10-03,C,-5\n2024-10-03,b,-5\n"
    assert read(first, second).each("text") == ["A", "B", "C"]


def test_a_batch_that_one_format_splits_counts_once():
    whole = written("a.xml", [on(2, "5.00")]).read_text()
    details = "".join(f'<TxDtls><Amt Ccy="EUR">{amount}</Amt></TxDtls>' for amount in (2, 3))
    split = whole[: whole.index("<TxDtls>")] + details + whole[whole.index("</NtryDtls>") :]
    found = read(written("a.csv", [on(2, "5.00")]), split)
    assert found.each("amount") == ["2.00", "3.00"]
    assert [line.balance for line in found.statements[0].lines] == [None, 105]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (IBAN, "12030000/202051", True),
        (IBAN, "0000202051", True),
        (IBAN, "12030001/202051", False),
        ("GB29NWBK60161331926819", "60-16-13 31926819", True),
        ("NL91ABNA0417164300", "41.71.64.300", True),
        ("FR1420041010050500013002606", "05000130026", True),
        ("60-16-13 31926819", "60161331926819", True),
        ("60-16-13 31926819", "31926819", True),
        ("931926819", "31926819", False),
        ("GB29NWBK60161331926819", "****926819", False),
    ],
)
def test_names_of_one_account(one, other, is_same):
    assert is_same_number(one, other) == is_same_number(other, one) == is_same


@pytest.mark.parametrize("name", ["12030000/202051", "", "****2051", "Current account"])
def test_the_same_lines_under_another_name_or_none_are_one_account(name):
    found = read(written("a.ofx", account=name), written("b.xml"))
    assert (found.each("account"), found.warnings) == ([IBAN] * 6, [])
    assert bool(found.caveats) == (name != "12030000/202051")


def test_a_table_with_no_account_joins_the_one_whose_balance_it_continues():
    later = "Date,Memo,Amount,Balance\n2024-11-02,A,-1.90,100.00\n"
    assert set(read(written("a.xml"), later).each("account")) == {IBAN}
    assert set(read(written("a.xml"), later.replace("100.00", "7")).each("account")) == {IBAN, "bank"}


def test_accounts_that_only_may_be_one_are_counted_with_a_warning():
    found = read(written("a.xml"), PLAIN + "2024-10-20,Acme,7.50\n2024-11-05,B,-1\n")
    assert len(found.rows) == 8
    assert found.warnings[0].endswith(f'under [sources."2.txt"], put: account = "{IBAN}"')
    assert len(read(Path("a.xml"), Path("2.txt"), settings={"2.txt": {"account": IBAN}}).rows) == 7
    assert read(Path("a.xml"), written("b.ofx", account="99887766")).warnings
    twins = read(Path("a.xml"), written("b.xml", account="DE89370400440532013000"))
    assert (len(twins.rows), twins.warnings) == (12, [])


def test_files_that_disagree_on_a_day_are_never_added_up_silently():
    message = refusal(written("a.xml"), written("b.ofx", [*LINES[:4], on(20, "7.60"), LINES[5]]))
    assert message.startswith("b.ofx:11: the line of 7.60 EUR on 2024-10-20 is not in a.xml")
    (warning,) = read(Path("a.xml"), written("b.ofx", [*LINES[:4], LINES[5]])).warnings
    assert warning.startswith("b.ofx covers the day but lacks the line of 7.50 EUR on 2024-10-20 (a.xml:10)")
    message = refusal(written("a.csv", account=""), written("b.csv", [on(d, d) for d in (1, 9, 11, 30)], "", 7))
    assert "look like two accounts" in message
    assert 'under [sources."b.csv"], put: account = ' in message


def plain(*lines):
    """Each line is its day in October, its text and its amount, and perhaps the balance after it."""
    header = PLAIN if lines[0].count(",") == 2 else "Date,Description,Amount,Balance\n"
    return header + "".join(f"2024-10-{line}\n" for line in lines)


MONTH = plain("01,Fee,-5", "15,Alder,600", "31,Rent,-100")


@pytest.mark.parametrize(
    ("other", "line"),
    [
        (plain("01,Fee,-5", "15,Alder,600", "31,Payroll,-300"), "2.txt:4: the line of -300.00 EUR on 2024-10-31"),
        (plain("01,Toll,-6", "15,Alder,600", "31,Rent,-100"), "2.txt:2: the line of -6.00 EUR on 2024-10-01"),
        (plain("01,Fee,-5", "31,Rent,-100"), "1.txt:3: the line of 600.00 EUR on 2024-10-15"),
        (plain("20,Toll,-6"), "2.txt:2: the line of -6.00 EUR on 2024-10-20"),
        (plain("31,Toll,-6"), "2.txt:2: the line of -6.00 EUR on 2024-10-31"),
    ],
)
def test_unnamed_files_that_disagree_are_asked_about(other, line):
    message = refusal(MONTH, other)
    assert message.startswith(line)
    assert message.endswith('[sources."2.txt"], put: account = "its own name" or account = "bank"')
    apart = read(MONTH, other, settings={"2.txt": {"account": "second"}})
    assert len(apart.rows) == 3 + other.count("\n") - 1
    assert set(read(MONTH, other, settings={"2.txt": {"account": "bank"}}).each("account")) == {"bank"}


@pytest.mark.parametrize(
    ("other", "count"),
    [
        (plain("15,Alder,600", "31,Rent,-100", "31,Toll,-6"), 4),
        (plain("01,Fee,-5", "15,Alder,600"), 3),
        (PLAIN + "2024-11-05,Toll,-6\n", 4),
        ("Memo,Amount,Date,Balance\nToll,-6,2024-12-05,70\nFee,9,2024-12-06,79\n", 5),
    ],
)
def test_those_that_agree_on_the_days_that_they_share_are_one_account(other, count):
    found = read(MONTH, other)
    assert (found.each("account"), found.warnings) == (["bank"] * count, [])


def test_so_are_those_that_part_within_a_day_where_the_balance_follows_on():
    morning = plain("14,Fee,-5,95", "15,Alder,600,695")
    assert read(morning, plain("15,Rent,-100,595", "16,Toll,-6,589")).each("account") == ["bank"] * 4
    assert "look like two accounts" in refusal(morning, plain("15,Rent,-100,20", "16,Toll,-6,14"))


def test_an_unnamed_file_that_is_only_much_like_a_statement_is_asked_about():
    table = written("b.csv", [*LINES[:5], on(28, "-9.00")], account="")
    assert refusal(written("a.xml"), table).endswith(f'or account = "{IBAN}"')
