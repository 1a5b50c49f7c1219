"""Time `tieout close` on a year of made-up Stripe rows with their bank statements, against `reconcile` on as many."""

import argparse
import json
import sys
from calendar import monthrange
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from reconcile import tables
from timing import TIEOUT, in_turn

# One row in twenty is a refund, and each day's rows are paid out on the next.
ROWS = """
create table sales as
select
    'txn_' || md5(n::text)[:24] as balance_transaction_id,
    timestamp '2025-01-01' + to_seconds(n * (364 * 86400) // {rows}) as created_utc,
    n - if(n % 20 = 19, 7, 0) as sale,
    ((hash(sale) % 90000 + 200)::bigint * if(n = sale, 0.01, -0.01))::decimal(18, 2) as gross,
    if(n = sale, round(gross * 0.015, 2) + 0.25, 0)::decimal(18, 2) as fee,
    if(n = sale, 'charge', 'refund') as reporting_category,
    'ch_' || md5('sale' || sale)[:24] as charge_id,
    if(n = sale, charge_id, 're_' || md5(n::text)[:24]) as source_id,
    'cus_' || md5((hash(sale, 1) % ({rows} // 20))::text)[:14] as customer_id,
    customer_id || '@example.com' as customer_email,
    'DE' as card_country,
    'po_' || md5(created_utc::date::text)[:24] as automatic_payout_id
from range({rows}) as numbers(n);

create table payouts as
select
    'txn_' || md5(automatic_payout_id)[:24] as balance_transaction_id,
    (min(created_utc)::date + 1)::timestamp as created_utc,
    -sum(gross - fee) as gross,
    0.00 as fee,
    'payout' as reporting_category,
    automatic_payout_id as source_id
from sales
group by automatic_payout_id
"""
EXPORT = """
select * exclude (sale), created_utc + interval 1 day as available_on_utc, 'eur' as currency, gross - fee as net,
    null as description
from (from sales union all by name from payouts)
order by created_utc desc
"""
# Each charge pays an invoice with VAT. One in five is for a year, and the others are for a month.
INVOICES = """
select
    'in_' || md5(charge_id)[:24] as id,
    'AB12-' || sale as "Number",
    customer_id as "Customer",
    'eur' as "Currency",
    strftime(created_utc, '%Y-%m-%d %H:%M') as "Date (UTC)",
    round(gross * 0.16, 2) as "Tax",
    gross as "Total",
    gross as "Amount Due",
    gross as "Amount Paid",
    'paid' as "Status",
    charge_id as "Charge",
    "Date (UTC)" as "Paid At (UTC)",
    0.00 as "Starting Balance",
    card_country as "Customer Address Country",
    "Date (UTC)" as "Minimum Line Item Period Start (UTC)",
    strftime(created_utc + to_months(if(sale % 5 = 0, 12, 1)::int), '%Y-%m-%d %H:%M')
        as "Maximum Line Item Period End (UTC)"
from sales
where reporting_category = 'charge'
"""
# Each charge is a shop's order with VAT instead, and all the rows are those of Shopify Payments.
SHOP_ORDERS = """
select
    '#' || sale as "Name",
    customer_email as "Email",
    'paid' as "Financial Status",
    strftime(created_utc, '%Y-%m-%d %H:%M:%S +0000') as "Paid at",
    'EUR' as "Currency",
    gross as "Total",
    round(gross * 19 / 119, 2)::decimal(18, 2) as "Taxes",
    "Paid at" as "Created at",
    card_country as "Billing Country",
    'Shopify Payments' as "Payment Method",
    'MwSt 19%' as "Tax 1 Name",
    "Taxes" as "Tax 1 Value",
    1 as "Lineitem quantity",
    'Lamp' as "Lineitem name",
    gross as "Lineitem price"
from sales
where reporting_category = 'charge'
"""
SHOP_PAYMENTS = """
select
    strftime(created_utc, '%Y-%m-%d %H:%M:%S +0000') as "Transaction Date",
    reporting_category as "Type",
    '#' || sale as "Order",
    created_utc::date + 1 as "Payout Date",
    gross as "Amount",
    fee as "Fee",
    gross - fee as "Net",
    'EUR' as "Currency"
from sales
"""


def make_workspace(root: Path, rows: int, *, has_invoices: bool = False, is_shop: bool = False) -> None:
    (sources := root / "sources").mkdir(parents=True)
    (root / "tieout.toml").write_text('timezone = "Europe/Berlin"\n[company]\ncurrency = "EUR"\n')
    with duckdb.connect() as made_up:
        made_up.execute(ROWS.format(rows=rows))
        for name, query in (
            {"orders": SHOP_ORDERS, "shopify": SHOP_PAYMENTS} if is_shop else {"stripe": EXPORT}
        ).items():
            made_up.sql(query).write_csv(str(sources / f"{name}.csv"))
        if has_invoices:
            made_up.sql(INVOICES).write_csv(str(sources / "invoices.csv"))
        payouts = made_up.sql("select created_utc::date, -gross from payouts order by 1").fetchall()
    balance = 0
    for month in range(1, 13):
        lines = [(day, amount, "SHOPIFY" if is_shop else "STRIPE") for day, amount in payouts if day.month == month]
        (sources / f"bank-{month:02}.xml").write_text(statement(date(2025, month, 1), balance, lines))
        balance += sum(amount for _, amount, _ in lines)


def statement(first: date, opening, lines) -> str:
    """A month's camt.053. Each line is a day, an amount and a text."""
    last = first.replace(day=monthrange(first.year, first.month)[1])
    closing = opening + sum(amount for _, amount, _ in lines)

    def money(amount) -> str:
        return f'<Amt Ccy="EUR">{abs(amount):.2f}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'

    balances = [
        f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{money(amount)}<Dt><Dt>{day}</Dt></Dt></Bal>"
        for kind, amount, day in (("OPBD", opening, first), ("CLBD", closing, last))
    ]
    entries = [
        f"<Ntry>{money(amount)}<Sts>BOOK</Sts><BookgDt><Dt>{day}</Dt></BookgDt><AddtlNtryInf>{text}</AddtlNtryInf></Ntry>"
        for day, amount, text in lines
    ]
    start = '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>'
    account = "<Acct><Id><IBAN>DE02120300000000202051</IBAN></Id></Acct>"
    return "\n".join([start, account, *balances, *entries, "</Stmt></BkToCstmrStmt></Document>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--invoices", action="store_true", help="close with an invoice for each charge as well")
    parser.add_argument("--shop", action="store_true", help="close as many rows of a shop with tax as well")
    parser.add_argument("--against", type=Path, help="close with the `src` folder of another version as well")
    parser.add_argument("--folder", type=Path, help="keep the made-up files here, and use them again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        out, folder = Path(scratch), options.folder or Path(scratch)
        if not (root := folder / f"close-{options.rows}").exists():
            make_workspace(root, options.rows)
        close = [*TIEOUT, "close", root, "--period", "2025", "--out", out / "close"]
        commands = {
            "reconcile": [*TIEOUT, "reconcile", "--in", tables(folder, options.rows), "--out", out / "reconcile"],
            "close": close,
            "close within 1GiB": [*close, "--memory-limit", "1GiB"],
        }
        if options.invoices:
            if not (invoiced := folder / f"close-{options.rows}-invoiced").exists():
                make_workspace(invoiced, options.rows, has_invoices=True)
            close = [*TIEOUT, "close", invoiced, "--period", "2025", "--out", out / "invoiced"]
            commands |= {"with invoices": close, "with invoices, within 1GiB": [*close, "--memory-limit", "1GiB"]}
        if options.shop:
            if not (shop := folder / f"close-{options.rows}-shop").exists():
                make_workspace(shop, options.rows, is_shop=True)
            commands["a shop with tax"] = [*TIEOUT, "close", shop, "--period", "2025", "--out", out / "shop"]
        if options.against:
            other = [*TIEOUT, "close", root, "--period", "2025", "--out", out / "other"]
            commands["close by the other version"] = ["env", f"PYTHONPATH={options.against}", *other]
        in_turn(commands, options.rounds)
        proofs = json.loads((out / "close" / "close.json").read_bytes())["proofs"]
    if [proof["outcome"] for proof in proofs].count("ties") != 3:  # The bank's balance, the payouts, their arrival.
        sys.exit("The made-up files do not tie")


if __name__ == "__main__":
    main()
