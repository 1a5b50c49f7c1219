"""The book against the cash."""

import json
import re
from pathlib import Path

import pytest
from business import write_lines
from support import csv_rows, workspace

import tieout

ORDERS = "order_id,customer_id,order_status,order_amount,currency,placement_id\n"


def book(*changes):
    usual = {
        "client_id": "C1", "client_name": "Alder", "client_industry": "retail", "candidate_name": "Ada",
        "role_title": "Buyer", "stage": "placed", "fee_amount": 100, "billable": True,
    }  # fmt: skip
    rows = [{"placement_id": f"plc_{n}"} | usual | change for n, change in enumerate(changes, 1)]
    fees = [row["fee_amount"] or 0 for row in rows if row["billable"]]
    totals = {"placement_count": len(rows), "billable_count": len(fees), "on_hold_count": len(rows) - len(fees)}
    Path("book.json").write_text(json.dumps(totals | {"fee_total_billable": sum(fees), "placements": rows}))
    return "book.json"


def matched(changes, orders, **tables):
    root = workspace(orders=ORDERS + "\n".join(orders), **tables)
    result = tieout.match(root, book=book(*changes))
    return result, csv_rows(root / "out" / "bill_to_cash.csv")


def test_every_verdict():
    stories = {  # The placement, its invoices as customer and amount, and its payments.
        "invoiced_on_hold": ({"billable": False}, ["C2,paid,100"], [100]),
        "wrong_account": ({}, ["C2,paid,100"], [100]),
        "on_hold": ({"billable": False}, [], []),
        "no_fee": ({"fee_amount": None}, [], []),
        "not_due": ({"stage": "offered"}, [], []),
        "not_invoiced": ({}, ["C1,cancelled,100"], [100]),
        "invoiced_no_fee": ({"fee_amount": None}, ["C1,paid,100"], []),
        "invoice_differs": ({}, ["C1,paid,100", "C1,open,100"], [100]),
        "invoiced_unpaid": ({}, ["C1,open,100"], []),
        "short_paid": ({}, ["C1,paid,100"], ["99.99"]),
        "over_paid": ({}, ["C1,paid,100"], [100, 1]),
        "settled": ({"client_id": "old"}, ["older,paid,"], [100, 100]),
    }
    orders, payments = ["plc_99,C1,paid,70,USD,", "other,C1,paid,5,USD,"], []
    for n, (_, invoices, cash) in enumerate(stories.values(), 1):
        orders += [f"O{n}-{k},{invoice},USD,plc_{n}" for k, invoice in enumerate(invoices)]
        payments += [f"P{n}-{k},O{n}-0,{amount},USD,captured" for k, amount in enumerate(cash)]
    customers = ["C1,,A,W", "C2,,B,W", "old,C1,A,W", "older,old,A,W"]
    result, rows = matched([story[0] for story in stories.values()], orders, payments=payments, customers=customers)
    assert {row["placement_id"]: row["verdict"] for row in rows} == {"plc_99": "not_on_book"} | {
        f"plc_{n}": verdict for n, verdict in enumerate(stories, 1)
    }
    lines = (result.output_dir / "bill_to_cash.csv").read_text().splitlines()
    assert lines[0] == (
        "placement_id,client_id,stage,currency,fee,invoice_count,invoiced,collected,refunded,set_aside,verdict,"
        "findings,invoice_numbers,client_name,at_stake,owed,credited"
    )
    assert "plc_12,old,placed,USD,100.00,1,100.00,100.00,0.00,100.00,settled,,O12-0,Alder,0.00,0.00,0.00" in lines
    never_invoiced = "not_invoiced,not_invoiced; may_be_invoiced,,Alder,100.00,0.00,0.00"  # By the order "other".
    assert f"plc_6,C1,placed,USD,100.00,0,0.00,0.00,0.00,100.00,{never_invoiced}" in lines
    stakes = {each.verdict: str(each.at_stake) for each in result.verdicts}
    assert (stakes["not_on_book"], stakes["short_paid"], stakes["invoice_differs"]) == ("70.00", "0.01", "100.00")
    assert result.unlinked_order_count == 1
    assert tieout.verify(result.output_dir).findings == []


@pytest.mark.parametrize(
    ("toml", "invoice", "cash", "expected"),
    [
        ('currency = "EUR"', "100,EUR", ["100,EUR"], "EUR,100.00,1,100.00,100.00,0.00,0.00,settled"),
        ('currency = "EUR"', "100,EUR", ["110,USD"], "USD,110.00,1,110.00,110.00,0.00,0.00,settled"),
        ("", "90.91,EUR", ["45.45,EUR", "45.46,EUR"], "USD,100.00,1,100.00,100.01,0.00,0.00,settled"),
        ("", "100,EUR", ["100,EUR"], "USD,100.00,1,110.00,110.00,0.00,0.00,invoice_differs"),
        ("", "€90.91,", ["90.91,EUR"], "USD,100.00,1,100.00,100.00,0.00,0.00,settled"),
        ('currency = "JPY"\ntax_rate = 0.055', "106,JPY", ["106,JPY"], "JPY,100.00,1,106.00,106.00,0.00,0.00,settled"),
        ("tax_rate = 0.2", "120,USD", ["120,USD"], "USD,100.00,1,120.00,120.00,0.00,0.00,settled"),
        ("tax_rate = 0.2", "100,USD", ["100,USD"], "USD,100.00,1,100.00,100.00,0.00,0.00,settled"),
        ("", "120,USD", ["120,USD"], "USD,100.00,1,120.00,120.00,0.00,0.00,invoice_differs"),
    ],
)
def test_currencies_and_tax(toml, invoice, cash, expected):
    payments = [f"P{n},plc_1,{each},captured" for n, each in enumerate(cash)]
    _, (row,) = matched([{}], [f"plc_1,C1,paid,{invoice},"], payments=payments, toml=f"[book]\n{toml}")
    assert ",".join(list(row.values())[3:11]) == expected


def test_a_lost_chargeback_is_not_collected_and_a_refund_is_shown_apart():
    _, (row,) = matched(
        [{}],
        ["O1,C1,paid,100,USD,plc_1"],
        payments=["P1,O1,100,USD,captured"],
        refunds=["R1,O1,10,USD"],
        chargebacks=["K1,O1,30,USD,won_by_customer", "K2,O1,5,USD,won_by_merchant"],
    )
    assert (row["collected"], row["refunded"], row["verdict"]) == ("70.00", "10.00", "short_paid")


def test_cash_on_a_cancelled_order_is_seen_off_the_book_and_needs_no_rate():
    orders = ["O1,C1,cancelled,,,plc_1", "O2,C1,cancelled,,,plc_2"]
    result, rows = matched([{}], orders, payments=["P1,O1,5,CRC,captured", "P2,O2,900,USD,captured"])
    assert [(row["set_aside"], row["verdict"]) for row in rows] == [("", "not_invoiced"), ("900.00", "not_on_book")]
    assert "Cash captured on unpaid orders" in result.warnings[0]


def test_a_payment_wholly_charged_back_is_unpaid_though_the_rate_moved():
    header = "id,order_id,amount,currency,status,date\n"
    _, (row,) = matched(
        [{"fee_amount": 110}],
        ["O1,C1,paid,100,EUR,plc_1"],
        payments=header + "P1,O1,100,EUR,captured,2024-01-05",
        chargebacks=header + "K1,O1,100,EUR,won_by_customer,2024-02-05",
        fx_rates="currency,date,usd_rate\nEUR,2024-01-01,1.10\nEUR,2024-02-01,1.05",
    )
    assert row["verdict"] == "invoiced_unpaid"


def test_an_invoice_with_no_rate_and_a_file_that_is_no_extract_are_refused(cli):
    with pytest.raises(tieout.InputError, match=r"orders\.csv:2: no rate for 'CRC'"):
        matched([{}], ["O1,C1,open,100,CRC,plc_1"])
    Path("book.json").write_text('{"accounts": []}')
    done = cli("match", "books", "--book", "book.json")
    assert (done.returncode, "is not a book extract" in done.stderr) == (2, True)
    book({}, {"placement_id": "plc_1"})
    with pytest.raises(tieout.InputError, match="'plc_1' appears 2 times"):
        tieout.match("books", book="book.json")
    with pytest.raises(tieout.InputError, match="no such folder, and there are no downloads"):
        tieout.match("elsewhere", book="book.json")


def test_orders_for_two_placements_credit_notes_names_and_part_payments():
    orders = [
        'O1,C1,paid,300,USD,"plc_1, plc_2"',
        "O2,C1,paid,120,USD,plc_3",
        "CN2,C1,open,-20,USD,plc_3",
        "O3,contact-9,open,100,USD,plc_4",
        "O4,ALDER,open,90,USD,plc_5",
    ]
    payments = [
        "P1,O1,300,USD,captured",
        "P2,O2,100,USD,captured",
        "P3,O3,40,USD,captured",
        "P4,O3 O4,150,USD,captured",
    ]
    changes = [{}, {"fee_amount": 200}, {}, {}, {}]
    result, rows = matched(changes, orders, payments=payments, customers=["C1,,A,W", "contact-9,,Alder,W"])
    assert [(row["invoice_count"], row["invoiced"], row["collected"], row["findings"]) for row in rows] == [
        ("1", "100.00", "100.00", ""),
        ("1", "200.00", "200.00", ""),
        ("1", "100.00", "100.00", ""),
        ("1", "100.00", "40.00", "short_paid"),
        ("1", "90.00", "0.00", "invoice_differs; invoiced_unpaid"),
    ]
    (left,) = csv_rows(result.output_dir / "bill_to_cash_unlinked.csv")
    assert (left["amount"], left["description"], left["at"]) == ("150.00", "P4 for O3 O4", "payments.csv:5")


def test_it_cites_only_files_that_it_writes(cli):
    root = workspace(
        orders=ORDERS + "O1,C1,cancelled,,,plc_1", payments=["P1,O1,5,USD,captured", "P2,O2,5,USD,captured"]
    )
    done = cli("match", root, "--book", book({}), "--json", "--memory-limit", "500MB")
    written = {path.name: path.read_text(encoding="utf-8") for path in (root / "out").glob("bill_to_cash*")}
    assert "`tieout reconcile` lists them." in json.loads(done.stdout)["warnings"][0]
    assert set(re.findall(r"(?:See|in) ([\w.]+\.(?:csv|html))", done.stderr + "".join(written.values()))) <= set(
        written
    )
    assert "exceptions.csv" not in done.stderr + "".join(written.values())


def test_a_book_that_is_not_there_is_named_where_there_are_downloads():
    invoices = ["Invoice No,Client,Date,Amount,Currency", "INV-1,Alder Ltd,2025-01-05,100.00,USD"]
    write_lines(Path("books/sources/invoices.csv"), *invoices)
    with pytest.raises(tieout.InputError, match=r"mislaid\.json: no such file\. Name the book_extract\.json"):
        tieout.match("books", book="mislaid.json")
