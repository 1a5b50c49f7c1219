"""A firm closes month after month from the three files of Stripe's Balance report and a bank statement."""

import json
import shutil
from collections import namedtuple
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from business import write_lines
from closes import balances, exceptions, outcomes, payouts, sign

import tieout

pytestmark = pytest.mark.slow

ZONE = "America/New_York"
Sale = namedtuple("Sale", "at amount payout")
Payout = namedtuple("Payout", "id at amount")
# On the report's clock. February has no payout, and April has nothing at all.
SALES = [
    Sale("2024-12-20 10:00", 70, "po_0"),
    Sale("2024-12-30 10:00", 100, "po_1"),
    Sale("2025-01-03 10:00", 200, "po_1"),
    Sale("2025-01-20 10:00", 300, "po_2"),
    Sale("2025-01-31 22:30", 400, "po_3"),
    Sale("2025-02-14 10:00", 500, "po_3"),
    Sale("2025-03-20 10:00", 600, "po_4"),
]
PAYOUTS = [
    Payout("po_0", "2024-12-31 12:00", 69),
    Payout("po_1", "2025-01-08 12:00", 298),
    Payout("po_2", "2025-01-31 12:00", 299),
    Payout("po_3", "2025-03-01 12:00", 898),
    Payout("po_4", "2025-03-26 12:00", 599),
]
LAST_DAYS = {"2025-01": 31, "2025-02": 28, "2025-03": 31, "2025-04": 30}


def shifted(at, days):
    return f"{datetime.fromisoformat(at) + timedelta(days=days):%Y-%m-%d %H:%M}"


def in_utc(at):
    return f"{datetime.fromisoformat(at).replace(tzinfo=ZoneInfo(ZONE)).astimezone(UTC):%Y-%m-%d %H:%M}"


def clocks(name, at, columns):
    return {key: cell for key, cell in {name: at, f"{name}_utc": in_utc(at)}.items() if key.endswith(columns)}


def write_table(path, rows, like):
    write_lines(path, ",".join(like), *(",".join(map(str, row.values())) for row in rows))


def activity_row(sale, columns, names_payouts):
    row = {"balance_transaction_id": f"txn_{sale.amount}", **clocks("created", sale.at, columns), "currency": "eur"}
    row |= {"gross": sale.amount, "fee": 1, "net": sale.amount - 1, "reporting_category": "charge"}
    if names_payouts:
        (paid_at,) = (payout.at for payout in PAYOUTS if payout.id == sale.payout)
        is_known = paid_at < shifted(sale.at, 20)
        paid = {"automatic_payout_id": sale.payout, **clocks("automatic_payout_effective_at", paid_at, columns)}
        row |= paid if is_known else dict.fromkeys(paid, "")
    return row


def payout_row(payout, columns):
    row = {"payout_id": payout.id, **clocks("effective_at", payout.at, columns), "currency": "eur"}
    row |= {"gross": payout.amount, "fee": 0, "net": payout.amount, "reporting_category": "payout"}
    return row | {"balance_transaction_id": f"txn_{payout.id}"}


def held_before(day):
    sold = sum(sale.amount - 1 for sale in SALES if sale.at < day)
    return sold - sum(payout.amount for payout in PAYOUTS if payout.at < day)


def download(month, *, columns=("created", "_at"), names_payouts=False, by_api=False):
    """The month's four files. `columns` are the endings of the names of the clocks that were chosen."""
    folder, last = Path("books/sources", month), f"{month}-{LAST_DAYS[month]}"
    after = shifted(last, 1)[:10]
    write_lines("books/tieout.toml", f'timezone = "{ZONE}"', "[company]", 'name = "Made-up"', 'currency = "EUR"')
    sales, sent = ([row for row in rows if row.at.startswith(month)] for rows in (SALES, PAYOUTS))
    activity = [activity_row(sale, columns, names_payouts) for sale in (SALES[0], *sales)]
    write_table(folder / "activity.csv", activity[1:], activity[0])
    write_table(folder / "payouts.csv", [payout_row(one, columns) for one in sent], payout_row(PAYOUTS[0], columns))
    write_lines(
        folder / "summary.csv",
        "category,description,net_amount,currency",
        f"starting_balance,Starting balance ({month}-01),{held_before(month)},eur",
        f"activity,Activity,{sum(sale.amount - 1 for sale in sales)},eur",
        f"payouts,Total payouts,{-sum(payout.amount for payout in sent)},eur",
        f"ending_balance,Ending balance ({after if by_api else last}),{held_before(after)},eur",
    )
    lines = [(shifted(payout.at, 2)[:10], "STRIPE PAYMENTS", payout.amount) for payout in PAYOUTS]
    lines += [(f"2025-{number:02}-{day:02}", "BANK FEE", -1) for number in range(1, 6) for day in (1, 10)]
    statement, balance = [], 1000
    for day, text, amount in sorted(lines):
        balance += amount
        statement += [f"{day},{text},{amount},{balance}"] * (month <= day <= f"{after[:8]}10")
    write_lines(folder / "bank.csv", "Date,Description,Amount,Balance", *statement)
    return folder


def write_history(folder, month):
    """In place of the itemized files. Stripe makes a payout two days before it arrives."""
    rows = [(f"txn_{sale.amount}", "charge", "", sale.amount, 1, sale.at, shifted(sale.at, 2)) for sale in SALES]
    rows += [(f"txn_{one.id}", "payout", one.id, -one.amount, 0, shifted(one.at, -2), one.at) for one in PAYOUTS]
    lines = [
        ",".join(map(str, [*cells, "eur", in_utc(made), in_utc(available)]))
        for *cells, made, available in rows
        if made.startswith(month)
    ]
    write_lines(folder / "history.csv", "id,Type,Source,Amount,Fee,Currency,Created (UTC),Available On (UTC)", *lines)
    for name in "activity.csv", "payouts.csv":
        (folder / name).unlink()


def signed_with_no_decision(month):
    result = tieout.close("books", period=month, sign="A. Weber")
    assert [row["what"] for row in exceptions(result)] == []
    assert result.close_dir, result.reasons_not_signed
    stripe = json.loads((result.output_dir / "close.json").read_text())["accounts"][0]
    after = shifted(f"{month}-{LAST_DAYS[month]}", 1)[:10]
    assert (stripe["account"], stripe["proof"], Decimal(str(stripe["closing"]))) == (
        "stripe",
        "ties",
        held_before(after),
    )
    assert balances(result).get("clearing", 0) + balances(result).get("timing", 0) == held_before(after)
    assert balances(result).get("in_transit", 0) == (299 if month == "2025-01" else 0)
    assert "suspense" not in balances(result)
    return result


@pytest.mark.parametrize(
    ("options", "is_put_away"),
    [
        ({}, True),
        ({"columns": ("_utc",), "by_api": True}, True),
        ({"columns": ("created", "_at", "_utc"), "names_payouts": True}, False),
        ({"names_payouts": True, "by_api": True}, True),
    ],
)
def test_month_after_month_with_nothing_typed_and_nothing_decided(options, is_put_away):
    for month in LAST_DAYS:
        folder = download(month, **options)
        result = signed_with_no_decision(month)
        sold = sum(sale.amount for sale in SALES if sale.at.startswith(month))
        assert balances(result, "moved").get("sales", 0) == -sold
        if month == "2025-01":
            assert {id_: row["status"] for id_, row in payouts(result).items()} == {
                "po_1": "arrived",
                "po_2": "in_transit",
            }
        if is_put_away:
            shutil.rmtree(folder)


def test_the_first_month_may_be_one_in_which_nothing_moved():
    download("2025-04")
    signed_with_no_decision("2025-04")


@pytest.mark.parametrize("is_put_away", [False, True])
def test_a_summary_ties_beside_the_balance_history(is_put_away):
    for month in "2025-01", "2025-02", "2025-03":
        write_history(folder := download(month), month)
        signed_with_no_decision(month)
        if is_put_away:
            shutil.rmtree(folder)


@pytest.mark.parametrize("is_put_away", [False, True])
@pytest.mark.parametrize("layout", ["history", "activity"])
def test_a_firm_that_signed_from_older_exports_switches(layout, is_put_away):
    """Its balances were typed, in UTC and with a payout deducted when it was made."""
    typed = {"2024-12-31": 99, "2025-01-31": 0, "2025-02-28": 0 if layout == "history" else 898}
    for month in "2025-01", "2025-02":
        folder = download(month, columns=("_utc",), names_payouts=True)
        if layout == "history":
            write_history(folder, month)
        else:
            text = (folder / "activity.csv").read_text().replace(",,\n", ",po_3,2025-03-01 17:00\n")
            first = "txn_100,2024-12-30 15:00,eur,100,1,99,charge,po_1,2025-01-08 17:00\n"
            (folder / "activity.csv").write_text(text + first * (month == "2025-01"))
            (folder / "payouts.csv").unlink()
        lines = (f"stripe,{day},EUR,{amount}" for day, amount in typed.items() if day < "2025-02-28")
        write_lines(folder / "summary.csv", "account,date,currency,balance", *lines)
    write_lines(
        "books/sources/typed.csv", "account,date,currency,balance", f"stripe,2025-02-28,EUR,{typed['2025-02-28']}"
    )
    for month in "2025-01", "2025-02":
        assert outcomes(sign("books", month))["Balance stripe EUR"] == "ties"
    Path("books/sources/typed.csv").unlink()
    if is_put_away:
        shutil.rmtree("books/sources")
    for month in "2025-03", "2025-04":
        download(month)
        signed_with_no_decision(month)


def test_one_file_may_reach_back_over_signed_days_whose_other_file_is_put_away():
    folder = download("2025-01")
    signed_with_no_decision("2025-01")
    for name in "activity.csv", "summary.csv":
        (folder / name).unlink()
    download("2025-02")
    signed_with_no_decision("2025-02")


def open_in(month):
    result = tieout.close("books", period=month)
    assert outcomes(result)["Balance stripe EUR"] != "ties"
    return [row for row in exceptions(result) if row["kind"].startswith("balance")]


def test_a_filtered_activity_shows_once_with_the_file_to_download():
    path = download("2025-01") / "activity.csv"
    path.write_text("".join(line for line in path.read_text().splitlines(keepends=True) if "txn_300" not in line))
    (row,) = open_in("2025-01")
    assert (Decimal(row["amount"]), "itemized activity for 2025-01-01 to 2025-01-31" in row["action"]) == (299, True)


def test_a_payout_and_its_sales_that_are_both_missing_show_though_the_balances_tie():
    folder = download("2025-01")
    for path in folder / "activity.csv", folder / "payouts.csv":
        path.write_text("".join(line for line in path.read_text().splitlines(keepends=True) if ",299," not in line))
    assert sorted(Decimal(row["amount"]) for row in open_in("2025-01")) == [-299, 299]


def test_a_row_of_the_next_day_does_not_make_good_one_that_is_missing():
    path = download("2025-01", by_api=True) / "activity.csv"
    path.write_text(path.read_text().replace("2025-01-20", "2025-02-01"))
    (row,) = open_in("2025-01")
    assert "If the summary includes 2025-02-01" in row["action"]


def test_with_no_summary_the_advice_names_the_three_files():
    (download("2025-01") / "summary.csv").unlink()
    (row,) = open_in("2025-01")
    assert "the three files of Stripe's Balance report" in row["action"]


def test_a_summary_of_one_currency_says_nothing_of_another():
    folder = download("2025-01")
    write_lines(
        folder / "dollars.csv", "account,date,currency,balance", "stripe,2024-12-31,USD,0", "stripe,2025-01-02,USD,0"
    )
    assert outcomes(tieout.close("books", period="2025-01"))["Balance stripe USD"] == "unproved"


def test_the_list_of_payouts_serves_in_place_of_the_itemized_ones_and_may_reach_far_back():
    rows = [f"{one.id},{one.amount},eur,{one.at[:10]} 00:00,paid,txn_{one.id}" for one in PAYOUTS]
    for month in "2025-01", "2025-02", "2025-03":
        folder = download(month)
        write_lines(folder / "payouts.csv", "id,Amount,Currency,Arrival Date (UTC),Status,Balance Transaction", *rows)
        signed_with_no_decision(month)
        shutil.rmtree(folder)


def test_a_payout_that_fails_in_the_next_month_comes_back_there_with_its_download_put_away():
    folder = download("2025-01")
    statement = (folder / "bank.csv").read_text().splitlines()
    write_lines(folder / "bank.csv", *(line for line in statement if line[:10] <= "2025-02-01" or line[0] == "D"))
    signed_with_no_decision("2025-01")
    shutil.rmtree(folder)
    folder = download("2025-02")
    with (folder / "payouts.csv").open("a") as file:
        file.write("po_2,2025-02-04 09:00,eur,-299,0,-299,payout_reversal,txn_back\n")
    text = (folder / "summary.csv").read_text()
    (folder / "summary.csv").write_text(text.replace("payouts,0,", "payouts,299,").replace("),898,", "),1197,"))
    write_lines(folder / "bank.csv", statement[0], "2025-02-01,BANK FEE,-1,1364", "2025-03-01,BANK FEE,-1,1363")
    result = tieout.close("books", period="2025-02")
    assert [row["kind"] for row in exceptions(result)] == ["payout_failed"]
    assert balances(result).get("in_transit", 0) == 0
