"""Which days an account's stated balances prove, on records alone."""

from datetime import date
from decimal import Decimal

import pytest

from tieout.books.accounts import CashAccount, DayOfCash
from tieout.model.period import Period
from tieout.model.statements import Balance, Statement, StatementLine, with_running_balance

OCTOBER = Period(date(2024, 10, 1), date(2024, 10, 31))
ALWAYS = Period()


def on(text):
    return date.fromisoformat(f"2024-{text}")


def table(*days, opening=100, currency="EUR", file="a.csv"):
    """A line of 1.00 on each day, with the balance after it."""
    lines = [
        StatementLine(f"{day} {days[:at].count(day)}", on(day), Decimal(1), at + 2, Decimal(opening + at + 1))
        for at, day in enumerate(days)
    ]
    return with_running_balance("bank", currency, file, lines)


def stated(day, amount, lines=(), covers=None):
    return Statement("bank", "EUR", f"{day}.csv", None, Balance(Decimal(amount), on(day), 2), lines, covers)


def account(*statements, currency="EUR", life=ALWAYS, period=OCTOBER):
    lines = {line.id: line for statement in statements if statement.currency == currency for line in statement.lines}
    days = [line.day for line in lines.values()]
    cash = {day: DayOfCash(days.count(day), Decimal(days.count(day)), Decimal(0)) for day in days}
    return CashAccount("bank", currency, cash, statements, period, is_bank=True, life=life)


def figures(found):
    return found.outcome, found.opening, found.closing, [str(days).replace("2024-", "") for days in found.uncovered]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ([table("10-01", "10-31")], ("ties", 100, 102, [])),
        ([table("09-20", "11-05")], ("ties", 101, 101, [])),
        ([table("10-02", "10-31")], ("unproved", None, 102, ["10-01"])),
        ([table("10-01", "10-30")], ("unproved", 100, None, ["10-31"])),
        ([table("10-09", "10-20", opening=0)], ("unproved", None, None, ["10-01 to 10-08", "10-21 to 10-31"])),
        ([table("09-02", "09-30")], ("unproved", 102, None, ["10-01 to 10-31"])),
        ([table("09-02", "09-29")], ("unproved", None, None, ["10-01 to 10-31"])),
        ([stated("09-30", 100), table("10-09", "11-02")], ("ties", 100, 101, [])),
        ([stated("09-30", 90), table("10-09", "11-02")], ("differs", 90, 101, [])),
        ([table("09-02", "10-20"), table("11-03", opening=102, file="b.csv")], ("ties", 101, 102, [])),
    ],
)
def test_stated_balances_must_enclose_the_period(statements, expected):
    assert figures(account(*statements)) == expected


def test_one_figure_proves_nothing_even_from_nil():
    assert account(table("10-09", opening=0), period=ALWAYS).outcome == "unproved"


def test_an_account_holds_nothing_outside_its_life_and_its_files_are_held_against_that():
    opened = Period(first=on("10-05"))
    assert figures(account(table("10-09", "11-02", opening=0), life=opened)) == ("ties", 0, 1, [])
    assert account(table("10-09", "11-02"), life=opened).outcome == "differs"
    emptied = table("09-02", "09-10", opening=-2)
    assert not account(emptied).is_dormant
    assert account(emptied, life=Period(last=on("09-15"))).is_dormant
    assert account(table("11-09", opening=0), life=Period(first=on("11-09"))).is_dormant


@pytest.mark.parametrize(
    ("last", "expected"), [("11-02", ("ties", 5, 6, [])), ("10-30", ("unproved", 5, None, ["10-31"]))]
)
def test_a_file_covers_all_its_accounts_currencies(last, expected):
    both = table("09-28", last), table("10-10", opening=5, currency="USD")
    dollars = account(*both, currency="USD")
    dollars.other_currencies = [account(*both)]
    assert figures(dollars) == expected


@pytest.mark.parametrize(
    ("days", "stray"),
    [
        (("10-01", "11-02", "10-20", "10-25", "11-09"), ["11-02"]),
        (("09-20", "10-02", "10-03", "09-29", "11-09"), ["09-29"]),
        (("09-20", "10-02", "11-01", "10-31", "11-09"), ["11-01", "10-31"]),
        (("09-20", "10-12", "10-03", "10-20", "11-09"), []),
    ],
)
def test_a_line_whose_date_and_balance_are_on_different_sides_of_an_edge(days, stray):
    assert [found.line.day for found in account(table(*days)).stray_lines] == list(map(on, stray))


def test_a_statement_that_closes_in_the_period_cannot_hold_a_later_line():
    line = StatementLine("a", on("11-01"), Decimal(1), 3)
    ends = Balance(Decimal(0), on("10-01"), 1), Balance(Decimal(1), on("10-31"), 2)
    assert [found.line for found in account(Statement("bank", "EUR", "a.xml", *ends, [line])).stray_lines] == [line]


@pytest.mark.parametrize(("balance", "outcome"), [(102, "ties"), (103, "differs")])
def test_a_balance_stands_after_its_own_files_lines_whichever_place_would_tie(balance, outcome):
    whole = table("09-30", "10-20", "10-20", "11-02")
    lines = [line._replace(balance=None) for line in whole.lines[:2]]
    assert account(whole, stated("10-20", balance, lines, (on("09-30"), on("10-20")))).outcome == outcome


@pytest.mark.parametrize(("opening", "outcome"), [(101, "ties"), (151, "differs")])
def test_a_second_download_of_the_same_lines_must_have_the_same_balances(opening, outcome):
    again = table("10-05", "10-20", opening=opening, file="b.csv")
    assert account(table("09-30", "10-05", "10-20", "10-20", "11-02"), again).outcome == outcome


def test_with_no_period_a_statement_encloses_its_lines_whatever_their_dates():
    lines = [StatementLine("1", on("01-05"), Decimal(1), 3, None)]
    balances = Balance(Decimal(100), on("03-27"), 2), Balance(Decimal(101), on("03-29"), 4)
    assert figures(account(Statement("bank", "EUR", "a.xml", *balances, lines), period=ALWAYS)) == (
        "ties",
        100,
        101,
        [],
    )


@pytest.mark.parametrize("amount", [100, 107])
def test_a_balance_dated_after_its_files_last_day_does_not_cover_the_days_between(amount):
    late = stated("11-05", amount, covers=(on("10-01"), on("10-31")))
    assert figures(account(stated("09-30", 100), late)) == ("unproved", 100, None, ["10-01 to 10-31"])
    november = Statement("bank", "EUR", "b.csv", None, None, (), (on("11-01"), on("11-30")))
    assert account(stated("09-30", 100), late, november).outcome == ("ties" if amount == 100 else "differs")


def test_it_still_starts_the_days_after_it():
    late = stated("09-30", 100, covers=(on("08-01"), on("08-31")))
    assert figures(account(late, table("10-09", "11-02"))) == ("ties", 100, 101, [])
