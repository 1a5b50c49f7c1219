"""A bank's table that can be read in several ways is asked about, and each answer works. All rows are made up."""

import json
from pathlib import Path

import pytest
from bank_support import IBAN, read, refusal
from commands import run_here

import tieout
from tieout.errors import InputError

PLAIN, WITH_BALANCE = "Date,Description,Amount\n", "Date,Description,Amount,Balance\n"
CARD = PLAIN + "2024-10-02,Marlow Fuel,41.20\n2024-10-03,Ferrow Paper,9.80\n2024-10-04,Ferrow Paper,-2.00\n"
CARDS_AMOUNTS = ["-41.20", "-9.80", "2.00"]
OWED = WITH_BALANCE + "2024-10-02,A,-5,15\n2024-10-03,B,12,3\n2024-10-04,C,-1,4\n"
TWO_DATES = "Date,Done,Text,Amount\n2024-10-02,2024-10-03,A,-5\n2024-10-03,2024-10-04,B,-6\n2024-10-05,,C,-7\n"

# The file, words of the cause, and the amounts under each choice.
DOUBTS = {
    "a balance that is owed": (OWED, "runs against the signs", ["-5 12 -1", "5 -12 1"]),
    "the same, newest first": (
        WITH_BALANCE + "2024-10-03,B,-5,20\n2024-10-02,A,-5,15\n", "runs against the signs", ["-5 -5", "5 5"],
    ),
    "the same, in two columns": (
        "Date,Text,Debit,Credit,Balance\n2024-10-02,A,5,,15\n2024-10-03,B,,12,3\n", "runs against", ["-5 12", "5 -12"],
    ),
    "the same, stated above": (
        "Previous balance,10\nNew balance,15\n" + PLAIN + "2024-10-02,A,-5\n", "runs against", ["-5", "5"],
    ),
    "no signs": (PLAIN + "2024-10-02,A,5\n2024-10-03,B,6\n", "have no signs", ["5 6", "-5 -6"]),
    "one line with a balance": (WITH_BALANCE + "2024-10-02,A,5,20\n", "have no signs", ["5", "-5"]),
    "no signs, and a balance that moves both ways": (
        WITH_BALANCE + "2024-10-01,Opening balance,,100\n2024-10-02,A,12,112\n2024-10-15,B,4,108\n",
        "rises and falls", ["12 -4", "-12 4"],
    ),
    "marks in unknown words": (
        "Date,Text,Amount,D/C\n2024-10-02,A,5,T\n2024-10-03,B,6,J\n", "have no signs", ["5 -6", "-5 6", "5 6", "-5 -6"],
    ),
    "no signs, and a kind of line in a column of no role": (
        "Date,Text,Amount,Category\n2024-10-02,A,100,Payment\n2024-10-03,B,20,Purchase\n",
        "have no signs", ["100 -20", "100 20", "-100 -20"],
    ),
    "the same, with more kinds": (
        "Date,Text,Amount,Category\n2024-10-02,A,9,Payment\n2024-10-03,B,2,Purchase\n2024-10-04,C,1,Fee\n",
        "have no signs", ["9 -2 -1", "9 2 1", "-9 -2 -1"],
    ),
    "purchases that are positive": (CARD, "most lines are money in", ["41.2 9.8 -2", "-41.2 -9.8 2"]),
    "the same, beside the last digits of cards under a header for accounts": (
        "Date,Text,Account #,Amount\n2024-10-02,A,-11004,41\n2024-10-03,B,-12002,9\n2024-10-04,C,-13001,-2\n",
        "most lines are money in", ["41 9 -2", "-41 -9 2"],
    ),
    "one purchase that is positive, among credits": (
        "Date,Text,Type,Amount\n2024-10-02,A,Payment,-40\n2024-10-03,B,Purchase,13\n2024-10-04,C,Payment,-7\n",
        "reads like a purchase", ["-40 13 -7", "40 -13 7"],
    ),
    "a purchase that is positive, and a refund": (
        PLAIN + "2024-10-02,Padaria,54\n2024-10-03,Estorno Loja,-20\n", "most lines are money in", ["54 -20", "-54 20"],
    ),
    "a repayment that is negative": (
        PLAIN + "2024-10-02,PAYMENT RECEIVED - THANK YOU,-50\n", "a card's repayment", ["-50", "50"],
    ),
    "purchases that are positive, and a balance that follows them": (
        "Date,Card Member,Text,Amount,Balance\n2024-10-02,Ann,A,5,15\n2024-10-03,Ann,B,6,21\n",
        "most lines are money in", ["5 6", "-5 -6"],
    ),
    "the same, where a title names the card": (
        "Credit card statement\n" + WITH_BALANCE + "2024-10-02,A,5,15\n2024-10-03,B,6,21\n2024-10-04,C,-1,20\n",
        "most lines are money in", ["5 6 -1", "-5 -6 1"],
    ),
    "the same, where all that goes out pays off a balance": (
        WITH_BALANCE + "2024-10-02,A,5,15\n2024-10-03,B,6,21\n2024-10-04,C,-15,6\n",
        "most lines are money in", ["5 6 -15", "-5 -6 15"],
    ),
    "the same, where a charge that only a card has comes in": (
        WITH_BALANCE + "2024-10-02,A,5,15\n2024-10-03,Interest charged,6,21\n",
        "most lines are money in", ["5 6", "-5 -6"],
    ),
    "the same, in two columns with no header": (
        "2024-10-02,A,5.00,,15.00\n2024-10-03,B,6.00,,21.00\n2024-10-04,C,,1.00,20.00\n",
        "most lines are money in", ["5 6 -1", "-5 -6 1"],
    ),
    "credits with a minus": (
        "Date,Text,Debit,Credit\n2024-10-02,A,5,\n2024-10-03,B,,-6\n", "credits have a minus", ["-5 -6", "-5 6"],
    ),
    "two columns with no header and no balance": (
        "2024-10-02,A,5.00,\n2024-10-03,B,,6.00\n", "which column is money out", ["-5 6", "5 -6"],
    ),
    "two unknown columns, one of whole numbers": (
        "Nap;Mi;Be;Ki\n2024-10-02;A;9,50;0\n2024-10-03;B;0;6\n", "which column is money out", ["-9.5 6", "9.5 -6"],
    ),
    "two amounts": (
        "Date,Memo,Amount (EUR),Amount (USD)\n2024-10-02,A,-5,-6\n", "could be the amount", ["-5", "-6"],
    ),
    "a fee": ("Date,Text,Amount,Fee\n2024-10-02,A,-5,1\n", "includes this fee", ["-5", "-6"]),
    "a status": (
        "Date,Text,Amount,Status\n2024-10-02,A,-5,Posted\n2024-10-03,B,-6,On hold\n", "'On hold'", ["-5 -6", "-5"],
    ),
    "a row that lacks one of its dates": (TWO_DATES, "may not be booked yet", ["-5 -6", "-5 -6 -7"]),
    "a decimal mark": ("Date;Text;Amount\n2024-10-02;A;-1.250\n", "could be -1.25 or -1250", ["-1.25", "-1250"]),
    "currencies that vary": (
        "Date,Text,Amount,Mon\n2024-10-02,A,-5,CHF\n2024-10-03,B,-6,EUR\n", "(CHF, EUR)",
        ["-5 -6", "-5 -6"],
    ),
    "two columns of dates": ("2024-10-02,2024-10-03,A,-5.00\n", "the booking date", ["-5", "-5"]),
    "a date and a sign at once": (PLAIN + "02/11/2024,A,5\n", "02-11. Also, the amounts", ["5", "-5", "5", "-5"]),
    "a header that a terminal would obey": (
        'Date,Text,Amount,"a\x85""\nb"\n2024-10-02,A,5,\n', "have no signs", ["5", "-5"],
    ),
}  # fmt: skip


def question(*files, **settings):
    with pytest.raises(InputError) as caught:
        read(*files, **settings)
    (problem,) = caught.value.problems
    return problem


def answer(meaning, *files, **settings):
    return next(choice.section for choice in question(*files, **settings).choices if meaning in choice.meaning) + "\n"


@pytest.mark.parametrize("name", DOUBTS)
def test_each_choice_gives_what_it_shows_whatever_the_file_is_called(name):
    text, cause, amounts = DOUBTS[name]
    asked = question(text)
    assert cause in asked.found
    Path("later.csv").write_bytes(text.encode())
    readings = [
        read(Path("1.txt" if "files" in choice.settings else "later.csv"), pasted=choice.section)
        for choice in asked.choices
    ]
    assert [" ".join(f"{float(row.amount):g}" for row in reading.rows) for reading in readings] == amounts
    assert len({choice.rows for choice in asked.choices}) == len(amounts)
    for choice, reading in zip(asked.choices, readings, strict=True):
        by_line = {int(row.at.rpartition(":")[2]): row for row in reading.rows}
        for shown in choice.rows:
            row = by_line.get(shown.line)
            money = row and f"{abs(float(row.amount)):,.2f} {row.currency} {'out' if '-' in row.amount else 'in'}"
            assert (shown.day, shown.money) == ((row.day, money) if row else ("", "left out"))


def test_a_row_with_no_date_of_booking_is_left_once_that_is_said():
    pasted = answer("is pending", TWO_DATES)
    for found in read(TWO_DATES, pasted=pasted), read(TWO_DATES, pasted=pasted, columns={"date": "Done"}):
        assert (len(found.rows), found.left) == (2, {"lines that the bank has not booked": 1})
    assert read("Date,Done,Text,Amount\n2024-11-05,,C,-7\n", pasted=pasted).rows == []
    assert "no column 'Due'" in refusal(TWO_DATES, pending_without="Due")


def test_a_balance_or_a_status_shows_that_a_row_which_lacks_a_date_is_booked():
    text = "Date,Done,Text,Amount,{}\n2024-10-02,2024-10-03,A,-5,{}\n2024-10-05,,C,-7,{}\n"
    for cells in ("Balance", 10, 3), ("Status", "Posted", "Posted"):
        assert read(text.format(*cells)).each("amount") == ["-5.00", "-7.00"]


def test_a_choice_shows_money_out_beside_the_money_in_that_is_in_doubt():
    credits = "".join(f"2024-10-0{day},B,,-{day}\n" for day in range(2, 6))
    choice = question("Date,Text,Debit,Credit\n" + credits + "2024-10-07,A,9,\n").choices[1]
    assert choice.meaning == "a credit with a minus is money in"
    assert [row.money for row in choice.rows] == ["2.00 EUR in", "3.00 EUR in", "9.00 EUR out"]


def test_a_kind_of_line_that_the_answer_did_not_know_is_asked_about():
    text = "Date,Text,Amount,Category\n2024-10-02,A,100,Payment\n2024-10-03,B,20,Purchase\n"
    pasted, later = answer("only 'Purchase'", text), text + "2024-10-04,C,3,Interest\n"
    assert "whether 'Interest' is money in or money out" in question(later, pasted=pasted).found
    pasted += answer("is money out", later, pasted=pasted)
    assert read(later, pasted=pasted).each("amount") == ["100.00", "-20.00", "-3.00"]


def test_a_balance_that_is_owed_is_negative():
    assert read(OWED, pasted=answer("owed", OWED)).balances == [("-10.00", "-4.00")]
    assert read(OWED, balance="owed").balances == [("-10.00", "-4.00")]


def test_a_shape_is_asked_about_once_and_answers_add_up():
    later = CARD.replace("2024-10", "2024-11")
    pasted = answer("money out", CARD, later)
    assert read(CARD, later, pasted=pasted).each("amount") == CARDS_AMOUNTS * 2
    unclear = PLAIN + "02/12/2024,A,5\n"
    pasted += answer("day comes first", unclear, pasted=pasted)
    assert read(unclear, pasted=pasted).each("id") == ["2024-12-02_EUR_-5.00"]


def test_an_answer_for_no_header_holds_when_a_column_is_empty_and_not_for_another_shape():
    pasted = answer("column 3 is money out", "2024-10-02,A,5.00,\n2024-10-03,B,,6.00\n")
    assert 'cells = ["date", "other", "amount", "amount"]' in pasted
    assert read("2024-11-02,A,7,\n", pasted=pasted).each("amount") == ["-7.00"]
    assert read("2024-11-02,A,-7.00,Fee\n", pasted=pasted).each("text") == ["A Fee"]


def test_an_answer_about_a_month_of_only_debits_holds_for_one_of_only_credits():
    pasted = answer("column 3 is money out", "2024-10-02,A,5.00,\n")
    assert read("2024-11-02,A,,7.00\n", pasted=pasted).each("amount") == ["7.00"]


def test_an_answer_about_unsigned_debits_is_not_put_on_a_later_credit():
    pasted = answer("money out", WITH_BALANCE + "2024-10-02,A,5,20\n2024-10-03,B,2,18\n")
    later = WITH_BALANCE + "2024-11-01,Opening balance,,18\n2024-11-02,A,5,13\n2024-11-03,B,2,15\n2024-11-04,C,1,14\n"
    pasted += answer("what is held", later, pasted=pasted)
    assert read(later, pasted=pasted).each("amount") == ["-5.00", "2.00", "-1.00"]


def test_a_cards_answer_does_not_turn_a_bank_with_the_same_header():
    bank = PLAIN + "2024-11-02,A,-1\n2024-11-03,B,-2\n2024-11-04,C,-3\n"
    assert read(CARD, bank, pasted=answer("money out", CARD, bank)).each("amount")[2:] == [
        "2.00",
        "-1.00",
        "-2.00",
        "-3.00",
    ]
    pasted = answer("money out", CARD)
    assert "does not fit the earlier answer" in question(CARD, bank, pasted=pasted).found
    pasted += answer("money in", CARD, bank, pasted=pasted)
    assert read(CARD, bank, pasted=pasted).each("amount") == [*CARDS_AMOUNTS, "-1.00", "-2.00", "-3.00"]


@pytest.mark.parametrize("texts", [("Acme", "RENT", "Beta"), ("Acme INV 7", "Marlow", "Beta")])
def test_a_cards_answer_does_not_turn_a_bank_whose_words_speak_against_it(texts):
    bank = PLAIN + "2024-11-03,{},4000\n2024-11-15,{},-1200\n2024-11-19,{},600\n".format(*texts)
    pasted = answer("money out", CARD)
    assert question(CARD, bank, pasted=pasted).found.startswith("this file does not fit")
    pasted += answer("money in", CARD, bank, pasted=pasted)
    assert read(CARD, bank, pasted=pasted).each("amount") == [*CARDS_AMOUNTS, "4000.00", "-1200.00", "600.00"]


def test_a_banks_answer_holds_for_rent_that_it_receives_and_not_for_a_cards_purchases():
    rents = PLAIN + "2024-10-02,Rent flat 1,500\n2024-10-03,Rent flat 2,600\n2024-10-04,Plumber,-50\n"
    pasted = answer("money in", rents)
    assert "files" not in pasted
    assert "does not fit" in question(PLAIN + "2024-11-02,Purchase Marlow,5\n2024-11-03,A,-9\n", pasted=pasted).found


def test_the_refund_of_a_purchase_may_be_money_in():
    rows = "2024-10-02,Purchase Marlow,-5\n2024-10-03,Purchase return Marlow,5\n"
    assert read(PLAIN + rows).each("amount") == ["-5.00", "5.00"]


def test_an_owed_balance_is_not_put_on_a_bank_with_the_same_header():
    bank, pasted = WITH_BALANCE + "2024-11-02,A,-5,15\n2024-11-03,B,-1,14\n", answer("owed", OWED)
    pasted += answer("money in, and the balance is what is held", bank, pasted=pasted)
    assert read(bank, pasted=pasted).balances == [("20.00", "14.00")]


def test_another_file_of_the_shape_settles_what_it_proves():
    header = "Date;Text;Amount;Balance\n"
    clear = header + "2024-10-02;A;-1,50;8,50\n2024-10-03;B;-1;7,50\n"
    assert read(clear, header + "2024-10-04;C;1.250;\n").each("amount")[-1] == "1250.00"


def test_another_file_settles_a_fee_and_a_lone_receipt():
    header = "Date,Text,Amount,Fee,Balance\n"
    clear = header + "2024-10-02,A,-5,0,20\n2024-10-03,B,-5,1,14\n"
    assert read(clear, header + "2024-10-04,C,9,2,21\n").each("amount") == ["-5.00", "-6.00", "7.00"]


def test_a_file_of_one_line_does_not_settle_the_signs_of_another():
    first, second = WITH_BALANCE + "2024-10-02,Deposit,100,100\n", WITH_BALANCE + "2024-10-03,B,5,95\n"
    assert "have no signs" in question(first, second).found


def test_files_that_write_dates_in_two_orders_settle_nothing():
    files = [PLAIN + f"{day},A,-5\n" for day in ("15/08/2024", "09/15/2024", "02/11/2024")]
    assert "could be 2024-11-02 or" in question(*files).found


def test_a_bank_whose_lines_are_mostly_receipts_is_read_where_their_words_say_so():
    rows = "2024-10-02,ACME INV-7,50\n2024-10-03,Cedar,60\n2024-10-04,Monthly fee,-1\n"
    assert read(PLAIN + rows).each("amount") == ["50.00", "60.00", "-1.00"]


def test_a_table_that_may_not_be_a_banks_says_how_to_pass_it_over():
    assert 'under [sources."1.txt"], put: ignore = true' in refusal("When,Who,Paid\n2024-10-02,Acme,5.00\n")


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('positive = "money in"', "give either header or cells"),
        ('header = ["Date"]\npositiv = "money in"', "Did you mean positive?"),
        ('header = ["Date"]\nignore = true', "go under [sources."),
    ],
)
def test_a_faulty_section_is_named(section, message):
    assert message in refusal(CARD, pasted=f"[[bank_tables]]\n{section}")


def test_init_check_and_close_ask_alike_and_what_they_print_can_be_pasted():
    Path("books/sources").mkdir(parents=True)
    Path("books/sources/card.csv").write_text(OWED)
    started = run_here("init", "books", "--currency", "EUR", "--timezone", "UTC")
    checked = run_here("check", "books")
    with pytest.raises(InputError) as closed:
        tieout.close("books")
    assert (started.returncode, checked.returncode) == (0, 2)
    assert str(closed.value) in started.stdout
    assert str(closed.value) in checked.stderr
    with Path("books/tieout.toml").open("a") as settings:
        settings.write(checked.stderr.split("\n\n")[2])
    result = tieout.close("books")
    assert [(account.money_in, account.money_out, account.closing) for account in result.accounts] == [(12, 6, -4)]
    assert not tieout.verify(result.output_dir).findings


def test_init_gives_programs_its_questions_beside_its_json():
    Path("books/sources").mkdir(parents=True)
    Path("books/sources/card.csv").write_text(OWED)
    started = run_here("init", "books", "--currency", "EUR", "--json")
    assert [Path(path).name for path in json.loads(started.stdout)] == ["tieout.toml"]
    assert 'balance = "owed"' in started.stderr


def test_check_shows_the_money_of_each_banks_file():
    Path("books/sources").mkdir(parents=True)
    Path("books/sources/a.csv").write_text(WITH_BALANCE + "2024-10-02,A,1200,1300\n2024-10-15,B,-45,1255\n")
    Path("books/sources/b.csv").write_text("Account number:,4400815\n" + PLAIN + "2024-10-03,C,-7\n")
    shown = " ".join(run_here("check", "books").stdout.split())
    assert (
        "a.csv, 2 rows account bank days 2024-10-02 to 2024-10-15 money in 1,200.00 USD money out 45.00 USD "
        "closing balance 1,255.00 USD on 2024-10-15"
    ) in shown
    assert "money in 0.00 USD money out 7.00 USD closing balance not stated" in shown
    first, second = json.loads(run_here("check", "books", "--json").stdout)["bank_files"]
    assert (first["closing"], second["account"], second["last_day"]) == (1255, "4400815", "2024-10-03")


def test_receipts_that_a_balance_follows_are_taken_as_written_where_nothing_speaks_of_a_card():
    rows = "2024-10-02,A,5,15\n2024-10-03,B,6,21\n2024-10-04,C,-14,7\n"
    assert read(WITH_BALANCE + rows).each("amount") == ["5.00", "6.00", "-14.00"]


def test_balances_in_unknown_words_are_asked_about_in_either_order_and_the_answer_holds_next_month():
    rows = ["2024-10-01,Nyitó,100\n", "2024-10-02,A,-5\n", "2024-10-03,B,-6\n", "2024-10-31,Záró 2024-10-31,89\n"]
    for text in PLAIN + "".join(rows), PLAIN + "".join(rows[::-1]):
        assert "what the others add up to" in question(text).found
        found = read(text.replace("2024-10", "2024-12"), pasted=answer("'Nyitó' is the opening balance", text))
        assert (sorted(found.each("amount")), found.balances) == (["-5.00", "-6.00"], [("100.00", "89.00")])
        assert len(read(text, pasted=answer("'Záró' is a line", text)).rows) == 4


def test_a_total_in_unknown_words_is_asked_about_and_then_holds_the_rows_to_it():
    text = PLAIN + "2024-10-02,A,-5.10\n2024-10-03,B,-6\n2024-10-31,Összesen,-11.10\n"
    pasted = answer("is the total", text)
    assert read(text, pasted=pasted).each("amount") == ["-5.10", "-6.00"]
    assert "the rows add up to" in refusal(text.replace("-11", "-12"), pasted=pasted)


def test_each_days_balance_in_unknown_words_is_asked_about():
    rows = "2024-10-02,A,-5\n2024-10-02,Napi,95\n2024-10-03,B,-6\n2024-10-03,Napi,89\n"
    found = read(
        PLAIN + rows, pasted=answer("'Napi' is the closing", PLAIN + rows).replace('A = "opening balance", ', "")
    )
    assert (found.each("amount"), found.balances) == (["-5.00", "-6.00"], [("100.00", "89.00")])


@pytest.mark.parametrize("first", ["Balance from last statement,Other", "Nyitó,"])
def test_a_first_row_that_speaks_of_a_balance_or_lacks_what_the_others_have_is_asked_about(first):
    rows = "".join(f"2024-10-0{day},A,Card,-{day}\n" for day in range(2, 6))
    text = f"Date,Description,Type,Amount\n2024-10-01,{first},100\n{rows}"
    found = read(text, pasted=answer("is the opening balance", text))
    assert (len(found.rows), found.balances) == (4, [("100.00", None)])


def test_a_payment_that_empties_the_account_is_a_line():
    assert len(read(PLAIN + "2024-10-02,Invoice 7,5\n2024-10-03,Invoice 8,6\n2024-10-04,C,-11\n").rows) == 3


def test_a_last_row_that_follows_from_the_stated_opening_balance_is_asked_about():
    text = PLAIN + "2024-10-01,Opening balance,100\n2024-10-02,A,-5\n2024-10-31,Position,95\n"
    assert read(text, pasted=answer("is the closing balance", text)).balances == [("100.00", "95.00")]


RECEIPTS = PLAIN + "2024-10-03,Acme,4000\n2024-10-15,Marlow,-1200\n2024-10-19,Beta,600\n"
RECEIPTS_AMOUNTS = ["4000.00", "-1200.00", "600.00"]


def test_an_answer_for_a_file_that_names_its_account_holds_for_that_account_alone():
    card, bank = "Account number:,5500123\n" + CARD, "Account number:,4400815\n" + RECEIPTS
    pasted = answer("money out", card)
    assert read(card.replace("2024-10", "2024-11"), pasted=pasted).each("amount") == CARDS_AMOUNTS
    assert "may be for another account" in question(bank, pasted=pasted).found
    pasted += answer("money in", bank, pasted=pasted)
    assert read(bank, card, pasted=pasted).each("amount") == RECEIPTS_AMOUNTS + CARDS_AMOUNTS


@pytest.mark.parametrize("named", ["1.txt", "2.txt"])
def test_an_answer_for_a_shape_is_asked_again_of_each_account_once_the_shape_has_two(named):
    settings, pasted = {named: {"account": "second"}}, answer("money out", CARD)
    with pytest.raises(InputError) as caught:
        read(CARD, RECEIPTS, settings=settings, pasted=pasted)
    of_the_card, of_the_bank = caught.value.problems
    pasted += f"{of_the_card.choices[1].section}\n{of_the_bank.choices[0].section}\n"
    assert read(CARD, RECEIPTS, settings=settings, pasted=pasted).each("amount") == CARDS_AMOUNTS + RECEIPTS_AMOUNTS


def test_an_account_with_an_iban_is_no_card():
    assert read(f"IBAN:,{IBAN}\n{RECEIPTS}").each("amount") == RECEIPTS_AMOUNTS


def test_a_rate_is_never_the_amount():
    assert read("Nap;Mi;Mennyi;Wechselkurs\n2024-10-02;A;-9,50;1,10\n").each("amount") == ["-9.50"]


def test_money_in_and_out_are_known_by_their_headers_in_other_alphabets():
    text = "Дата операции;Описание;Приход;Расход\n02.10.24;Аренда;0;45,10\n03.10.24;Оплата;12,00;0\n"
    assert read(text).each("amount") == ["-45.10", "12.00"]


def test_several_rows_at_the_foot_that_lack_what_the_lines_have_are_asked_about_together():
    text = (
        "Date,Text,Amount,Code\n2024-10-02,A,-5,43\n2024-10-03,B,-6,43\n"
        "2024-10-03,Cleared balance,70,\n2024-10-03,Uncleared balance,60,\n2024-10-03,Headroom,570,\n"
    )
    found = read(text, pasted=answer("'Cleared balance' is the closing", text))
    assert (found.each("amount"), found.balances) == (["-5.00", "-6.00"], [(None, "70.00")])


def test_a_row_that_says_pending_in_place_of_any_of_its_dates_is_left():
    found = read(TWO_DATES.replace(",,C", ",pending,C"))
    assert (len(found.rows), found.left) == (2, {"lines that the bank has not booked": 1})


def test_a_balance_may_name_its_currency():
    text = (
        "Data contabile;Descrizione;Importo;Nota\n;Saldo contabile iniziale in Euro;100,00;\n"
        "02/10/2024;Affitto;-45,00;\n;Saldo contabile finale in Euro;55,00;\n"
    )
    assert read(text).balances == [("100.00", "55.00")]


def test_of_two_dates_under_unknown_headers_the_one_that_speaks_of_booking_is_the_day():
    text = "Data ordine;Data registrazione;Descrizione;Importo\n01.10.2024;02.10.2024;Affitto;-45,00\n"
    assert read(text).each("day") == ["2024-10-02"]


def test_a_date_and_an_amount_may_be_wrapped_to_keep_them_from_excel():
    found = read(PLAIN + '"=""2024-10-02""",A,"=""-5.10"""\n')
    assert (found.each("day"), found.each("amount")) == (["2024-10-02"], ["-5.10"])


@pytest.mark.parametrize("above", ["", "2024-10-01,Opening balance,100\n"])
def test_a_balance_and_a_limit_at_the_foot_are_asked_about_by_their_words(above):
    text = PLAIN + above + "2024-10-02,A,-5\n2024-10-03,Available balance,77\n2024-10-03,Credit limit,500\n"
    pasted = answer("'Credit limit' is a remark and 'Available balance' is a remark", text)
    assert read(text, pasted=pasted).each("amount") == ["-5.00"]
