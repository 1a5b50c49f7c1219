"""The firm's loop over two months against the sandbox: extract, bill, import, be paid, close, and bill again."""

import shutil
from collections import Counter
from decimal import Decimal

import pytest
from firm import SETTINGS, invoice, opened
from support import csv_rows, read_json

import tieout
from tieout.sandbox.tenant import make_tenant

pytestmark = pytest.mark.slow


def total(rows, column):
    return sum(Decimal(row[column]) for row in rows)


def due_in(tenant):
    """The rule, stated again from the tenant and apart from the product."""
    trading = {each["id"] for each in tenant.accounts if each["status"] == "active" and not each["is_deleted"]}
    return {
        each["id"]: each["fee_amount"]
        for each in tenant.placements
        if each["stage"] == "placed" and each["fee_amount"] and each["client_id"] in trading and not each["is_deleted"]
    }


class Package:
    """An accounting package: it imports drafts, refuses a number that it has, and exports what it holds."""

    def __init__(self):
        self.rows, self.drafts, self.paid = {}, set(), Counter()

    def imports(self, result, day):
        rows = [row for path in result.files for row in csv_rows(path)]
        for row in rows:
            assert row["*InvoiceNumber"] not in self.rows
            self.rows[row["*InvoiceNumber"]] = row | {"day": day}
        return [row["*InvoiceNumber"] for row in rows]

    def total_of(self, number):
        return self.exported(number)[0][5]

    def exported(self, number):
        row = self.rows[number]
        line = row["*Description"], row["*UnitAmount"]
        given = {"to": row["*ContactName"], "reference": row["Reference"], "day": row["day"], "paid": self.paid[number]}
        return invoice(number, line, status="Draft" if number in self.drafts else "Awaiting Payment", **given)

    def receives(self, day, *numbers, share=1):
        """Gives the bank's line."""
        amounts = {number: round(self.total_of(number) * share, 2) for number in numbers}
        self.paid.update(amounts)
        return day, f"{self.rows[numbers[0]]['*ContactName'].upper()[:18]}  {' '.join(numbers)}", sum(amounts.values())


def test_two_months():
    with opened(make_tenant(200, seed=3)) as firm:
        package, tenant = Package(), firm.tenant
        firm.set(SETTINGS + '[bill]\nno_invoices_yet = true\nnext_number = "INV-1001"')

        # January. One draft is never approved, and the export is not touched by the second run.
        firm.extract()
        first = firm.bill(date="2026-01-05")
        assert {each.placement_id: each.amount for each in first.drafts} == due_in(tenant)
        numbers = package.imports(first, "2026-01-05")
        package.drafts.add(numbers.pop())
        firm.set(SETTINGS)
        by_client = {}
        for number in numbers:
            by_client.setdefault(package.rows[number]["*ContactName"], []).append(number)
        together = next(its[:3] for its in by_client.values() if len(its) >= 3)
        halved, *others = [number for number in numbers if number not in together]
        january = [
            package.receives("2026-01-19", *together),
            package.receives("2026-01-20", halved, share=Decimal("0.5")),
            *(package.receives("2026-01-26", number) for number in others[::3]),
            ("2026-01-30", "GROSS INTEREST", Decimal("12.34")),
            ("2026-01-31", "PAYROLL", Decimal(-20_000)),
        ]
        balance = firm.banks(("2026-01-01", "RENT", -900), *january, name="january.csv", opening=900)
        firm.exports(*map(package.exported, package.rows), name="invoices-january.csv")
        assert (firm.bill().drafts, list(firm.out.glob("invoices_*"))) == ([], [])

        # February. The tenant moves on, more is paid, and the book goes among the downloads for the close.
        month = firm.sandbox.move_on()
        firm.extract()
        shutil.copytree(firm.book.parent, firm.root / "sources" / "book")
        february = [package.receives("2026-02-09", number) for number in others[1::3]]
        february.append(("2026-02-28", "J SMITH", Decimal("500.00")))
        firm.banks(("2026-02-01", "RENT", -900), *february, name="february.csv", opening=balance)
        firm.exports(*map(package.exported, package.rows), name="invoices-february.csv")
        firm.decides("GROSS INTEREST,not a receipt,")
        closes = [tieout.close(firm.root, period=period) for period in ("2026-01", "2026-02")]
        assert {proof.outcome for close in closes for proof in close.proofs} == {"ties"}

        # Each receipt ends in one place: on invoices, unallocated, or marked as no receipt.
        allocations = [row for close in closes for row in csv_rows(close.output_dir / "allocations.csv")]
        credits = [amount for _, _, amount in january + february if amount > 0]
        by_receipt, by_invoice = Counter(), Counter()
        for row in allocations:
            by_receipt[row["receipt_at"]] += Decimal(row["amount"])
            by_invoice[row["invoice"] or row["rule"]] += Decimal(row["amount"])
        assert sorted(by_receipt.values()) == sorted(credits)
        assert by_invoice == {**package.paid, "unallocated": 500, "not a receipt": Decimal("12.34")}
        assert sum(close.revenue.net for close in closes) == package.paid.total()

        # Each invoice ends in one place: paid or owed, and on its one placement.
        out, invoiced = closes[1].output_dir, sum(map(package.total_of, numbers))
        owed = {row["invoice"]: Decimal(row["owed"]) for row in csv_rows(out / "aged_debtors.csv")}
        assert all(package.total_of(number) == package.paid[number] + owed.get(number, 0) for number in numbers)
        rows = csv_rows(out / "bill_to_cash.csv")
        on_placements = {row["invoice_numbers"]: row["placement_id"] for row in rows if row["invoice_numbers"]}
        assert on_placements == {number: package.rows[number]["Reference"] for number in numbers}
        assert (total(rows, "invoiced"), total(rows, "collected")) == (invoiced, package.paid.total())
        assert total(rows, "owed") == invoiced - package.paid.total() == closes[1].receivables["owed"]
        assert total(csv_rows(out / "bill_to_cash_unlinked.csv"), "amount") == closes[1].receivables["unallocated"]

        # A renamed or merged account is still the one that was invoiced. What fell through is an exception.
        assert {each.client_id for each in first.drafts} >= {*month.renamed, *month.merged}
        fallen = set(month.fell_through) & set(on_placements.values())
        exceptions = Counter(row["kind"] for row in csv_rows(out / "exceptions.csv"))
        assert exceptions == {"fell_through": len(fallen), "receipt_unallocated": 1}
        assert firm.match()[1] == {row["placement_id"]: row for row in rows}

        # The second run drafts what has become due since, and no placement twice.
        second = firm.bill(date="2026-03-02")
        drafted = Counter(each.placement_id for each in first.drafts + second.drafts)
        assert second.drafts
        assert (set(drafted.values()), set(drafted)) == ({1}, due_in(tenant).keys() | fallen)
        assert package.imports(second, "2026-03-02")[0] == f"INV-{1001 + len(first.drafts)}"
        assert tieout.verify(out).findings == []
        firm.exports(*map(package.exported, package.rows), name="invoices-march.csv")
        assert firm.bill().drafts == []


def test_a_close_raises_what_its_period_invoiced_wrongly_and_takes_the_latest_book():
    with opened() as firm:
        firm.places({}, {}, {}, {"client_id": "B"}, {})
        shutil.copy(firm.book, firm.root / "sources" / "z-earlier.json")
        firm.change("B", name="Beech Ltd")
        firm.extract()
        shutil.copy(firm.book, firm.root / "sources" / "a-later.json")
        wrong = [
            invoice("INV-1", ("plc_1", 900), day="2025-12-01", paid=1080),
            invoice("INV-2", ("plc_2", 950)),
            invoice("INV-3", ("plc_3", 990), day="2026-02-02"),
            invoice("INV-4", ("Fee", 1000), to="Birch Ltd"),
        ]
        firm.exports(*wrong)
        with pytest.raises(tieout.InputError, match="nothing says which is later"):
            tieout.close(firm.root, period="2026-01")
        firm.places({"stage": "offered"})
        shutil.copy(firm.book, firm.root / "sources" / "a-later.json")
        firm.decides("INV-4,link,plc_4")

        def closed():
            result = tieout.close(firm.root, period="2026-01", xlsx=True)
            rows = csv_rows(result.output_dir / "exceptions.csv")
            return result, [row for row in rows if not row["kind"].startswith("debtors")]

        result, (row,) = closed()
        assert [row[column] for column in ("kind", "amount", "order_id", "at")] == [
            "invoice_differs", "50.00", "INV-2", "SalesInvoices.csv:3",
        ]  # fmt: skip
        assert (result.warnings, read_json(result.output_dir / "bill_to_cash_summary.json")["placement_count"]) == (
            [],
            6,
        )
        assert "The billing book has 1 placement to invoice, with fees of 1,000.00 GBP" in " ".join(result.notes)
        assert "Invoiced for an amount that differs" in (result.output_dir / "close.html").read_text(encoding="utf-8")

        firm.exports(*wrong, invoice("INV-5", ("plc_5", 1200), currency="EUR"))
        assert [row["kind"] for row in closed()[1]] == ["book_not_held"]
        assert list(result.output_dir.glob("bill_to_cash*")) == []
        for name in "a-later.json", "z-earlier.json":
            (firm.root / "sources" / name).unlink()
        result, exceptions = closed()
        assert (result.warnings, exceptions) == ([], [])
