"""The receipts and the debtors of a close: their two files, and their tables for the page and the workbook."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from tieout.books.debtors import BUCKETS, Debt
from tieout.closing.build import Close
from tieout.closing.debts import Debts
from tieout.closing.files import AGED_DEBTORS, ALLOCATIONS, DEBT_COLUMNS
from tieout.money import as_written, figure
from tieout.outputs.csv import write_rows
from tieout.outputs.model import Cell, Detail, Headline, OpeningRow, Table
from tieout.proofs.debtors import DebtorsProof, Unrecorded

ALLOCATION_COLUMNS = {
    "receipt_at": "At", "day": "Day", "payer": "Payer", "received": "Received", "currency": "Currency",
    "invoice": "Invoice", "amount": "Amount", "rule": "Rule",
}  # fmt: skip
_OWED = "Owed by customers"


def write_allocations(close: Close, folder: Path) -> None:
    write_rows(folder / ALLOCATIONS, list(ALLOCATION_COLUMNS), _allocation_rows(close))


def write_aged_debtors(close: Close, folder: Path) -> None:
    debts = close.debts.debtors.debts if close.debts else []
    write_rows(folder / AGED_DEBTORS, list(DEBT_COLUMNS), map(_debt_row, debts))


def debtor_headlines(close: Close) -> Iterator[Headline]:
    if close.debts:
        figures = close.debts.figures
        overdue = "" if figures["overdue"] is None else f"of which {figure(figures['overdue'])} is overdue"
        yield Headline(_OWED, figures["owed"], overdue)


def debtor_tables(close: Close, *, in_full: bool = False) -> Iterator[Table]:
    """The debtors' tables, if there are invoices. A workbook has them `in_full`, as its rows do not open."""
    if not (debts := close.debts):
        return
    yield _roll_forward(close, debts)
    yield _by_customer(debts)
    if in_full:
        yield _invoices_table(debts.debtors.debts)
    if not close.sales.has_invoices:  # They are all Stripe's, which its charges pay.
        return
    columns = list(ALLOCATION_COLUMNS.values())
    yield Table("Receipts", columns, list(_allocation_rows(close)), full_list=ALLOCATIONS, totalled=["Amount"])
    if unrecorded := DebtorsProof(close.sales, debts.debtors, close.period).unrecorded:
        yield _unrecorded(unrecorded)


def _roll_forward(close: Close, debts: Debts) -> Table:
    steps = list(close.engine.rows(close.sources.runner.query("debtors_roll_forward")))
    steps.append(("Owed at the end", debts.figures["owed"]))
    return Table("Debtors rolled forward", ["Step", close.currency.code], steps, is_bridge=True)


def _allocation_rows(close: Close) -> Iterator[list[Cell]]:
    for receipt, invoice, amount, rule, _ in close.sales.allocations:
        if close.period.holds(receipt.day):
            code, payer = receipt.currency, receipt.payer or " ".join(receipt.words.split())
            line: list[Cell] = [receipt.at, receipt.day, payer, as_written(receipt.amount, code), code]
            yield [*line, invoice.number if invoice else None, as_written(amount, code), rule.value]


def _debt_row(debt: Debt) -> list[Cell]:
    invoice, code = debt.invoice, debt.invoice.currency
    amounts = as_written(invoice.total, code), as_written(debt.owed, code)
    its: list[Cell] = [debt.customer, invoice.number, invoice.issued, invoice.due_or_issued, code]
    return [*its, *amounts, debt.days_overdue, debt.bucket]


def _invoices_table(debts: Sequence[Debt]) -> Table:
    return Table("Open invoices", list(DEBT_COLUMNS.values()), [_debt_row(debt) for debt in debts], totalled=["Owed"])


def _by_customer(debts: Debts) -> Table:
    def figures(owed: Sequence[Debt], cash: Sequence[tuple[Decimal, str]]) -> list[Decimal | None]:
        by_bucket: dict[str, list[tuple[Decimal, str]]] = {bucket: [] for bucket in BUCKETS}
        for debt in owed:
            by_bucket[debt.bucket].append((debt.owed, debt.invoice.currency))
        in_all = [amount for amounts in by_bucket.values() for amount in amounts]
        return [debts.value(amounts) for amounts in (in_all, *by_bucket.values(), cash)]

    owed, cash = defaultdict(list), defaultdict(list)
    for debt in debts.debtors.debts:
        owed[debt.customer].append(debt)
    for customer, receipt, amount in debts.debtors.unallocated:
        cash[customer or "(payer not known)"].append((amount, receipt.currency))
    by_name = {name: figures(owed[name], cash[name]) for name in sorted({*owed, *cash})}
    rows = [
        _customer_row(name, by_name[name], owed[name])
        for name in sorted(by_name, key=lambda name: -(by_name[name][0] or 0))
    ]
    return Table(
        "Debtors",
        ["Customer", "Owed", *map(_bucket_heading, BUCKETS), "Unapplied cash"],
        rows,
        f"As at {debts.debtors.as_at}, by days past the due date, in {debts.books.currency.code} at that day's rates. "
        f"Unapplied cash has not been taken off what is owed. Save gives each invoice, as {AGED_DEBTORS} has it.",
        full_list=AGED_DEBTORS,
        footer=["Total", *figures(debts.debtors.debts, [amount for its in cash.values() for amount in its])],
        on_phone=["Owed"],
        saves_as=Table("Aged debtors", list(DEBT_COLUMNS), map(_debt_row, debts.debtors.debts)),
    )


def _customer_row(name: str, figures: Sequence[Cell], owed: Sequence[Debt]) -> OpeningRow:
    if not owed:
        return OpeningRow([name, *figures], None)
    headlines = [_OWED, "Overdue"] if any(debt.days_overdue > 0 for debt in owed) else [_OWED]
    return OpeningRow([name, *figures], Detail(table=_invoices_table(owed)), headlines)


def _bucket_heading(bucket: str) -> str:
    """A spreadsheet would take a bare 1-30 for a date."""
    return f"{bucket.capitalize()} days" if bucket[-1].isdigit() else bucket.capitalize()


def _unrecorded(unrecorded: Sequence[Unrecorded]) -> Table:
    rows: list[list[Cell]] = [
        [invoice.number, invoice.customer, receipt.day, days_old, amount, invoice.currency, receipt.at]
        for receipt, invoice, amount, days_old in unrecorded
    ]
    columns = ["Invoice", "Customer", "Received", "Days ago", "Amount", "Currency", "At"]
    note = "The bank shows these, and the accounting package does not yet. They do not count as differences."
    return Table("Receipts to record", columns, rows, note)
