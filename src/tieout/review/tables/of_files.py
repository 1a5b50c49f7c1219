"""The tables that are CSV files of the close. Each is shown with the columns that its file has."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tieout.billing.bill_to_cash.summary import ROWS
from tieout.books.build import POSTINGS
from tieout.closing import files
from tieout.engines.sql import literal
from tieout.review.tables.listing import Column, Filter, Kind, Listing, Opens
from tieout.review.tables.relations import Relations

_KINDS: dict[Kind, str] = {
    "money": "amount received total owed opening debits credits closing own_closing stated ledger debit credit net tax "
    "invoiced taken_back earned fee collected refunded set_aside at_stake credited",
    "date": "day date bank_day invoice_date due_date first_day last_day from",
    "count": "days_overdue order_count invoice_count",
    "status": "status contents proof verdict",
    "location": "at bank_at receipt_at",
    "name": "name customer payer client_name account",
    "prose": "description",
}
_CODES = ("role", "kind", "status", "verdict", "findings")  # Shown as words.
_TYPES = {"money": "decimal(38, 4)", "date": "date", "count": "bigint"}
_HEADINGS = {
    "at": "Source", "receipt_at": "Source", "bank_at": "Bank line", "bank_day": "At the bank", "contents": "Its rows",
    "bucket": "Age", "canonical_customer_id": "Customer", "payout_id": "Payout", "order_count": "Orders",
    "own_closing": "In its currency", "rule": "Matched by", "is_revenue": "In cash collected",
}  # fmt: skip


@dataclass(frozen=True)
class FileTable:
    title: str
    file: str
    note: str
    on_phone: str  # These, and the next two, are names of its columns with spaces between.
    totalled: str = ""
    totalled_within: str = ""  # The filter without which its rows are too unlike to be added up.
    hidden: str = ""
    last: str = ""  # A long column, which would push the figures out of sight.
    in_own_currency: bool = False
    opens: Mapping[str, Opens] = field(default_factory=dict)
    filters: Mapping[str, Filter] = field(default_factory=dict)

    def listing(self, relations: Relations, asked: Mapping[str, str]) -> Listing:
        suffix = relations.month.currency.column("")
        names = [name for name in relations.header(self.file) if name not in self.hidden.split()]
        names.sort(key=lambda name: name == self.last)
        columns = [self._column(name, suffix, has_postings=relations.month.has(POSTINGS)) for name in names]
        if self.totalled_within and self.totalled_within not in asked:
            columns = [column._replace(is_totalled=False) for column in columns]
        return Listing(self.title, relations.file(self.file), columns, "rowid", self.note, self.filters, self.file)

    def _column(self, name: str, suffix: str, *, has_postings: bool) -> Column:
        """`suffix` ends the name of a figure in the company's currency."""
        plain, sql = name.removesuffix(suffix), f'"{name}"'
        kind: Kind = next((kind for kind, names in _KINDS.items() if name in names.split()), "text")
        kind = "money" if plain != name else kind
        sql = f"cast({sql} as {_TYPES[kind]})" if kind in _TYPES else sql
        sql = f"replace({sql}, '_', ' ')" if name in _CODES else sql
        sql = f"case {sql} when 'true' then 'Yes' when 'false' then 'No' end" if name.startswith("is_") else sql
        opens = self.opens.get(plain)
        return Column(
            _HEADINGS.get(plain) or plain.replace("_", " ").capitalize(),
            sql,
            kind,
            opens if has_postings or not opens or opens.table != "postings" else None,
            is_totalled=plain in self.totalled.split(),
            in_currency="currency" if self.in_own_currency else None,
            is_on_phone=plain in self.on_phone.split(),
        )


def _to_postings(file: str, side: str | None = None) -> Opens:
    filters = {"behind": f"{literal(file)} || ':' || (rowid + 2)"}
    return Opens("postings", filters | ({"side": literal(side)} if side else {}))


def _journal(title: str, file: str, note: str) -> FileTable:
    opens = dict.fromkeys(["debit", "credit"], _to_postings(file))
    return FileTable(title, file, note, "account debit credit", opens=opens)


def _to_transactions_of_customer(kind: str | None) -> Opens:
    filters = {"customer": "canonical_customer_id", "counted": "true"}
    return Opens("transactions", filters | ({"kind": literal(kind)} if kind else {}))


_TO_PAYOUT = Opens("transactions", {"account": "account", "payout": "payout_id"})
_TO_INVOICE = Opens("invoice", {"number": "invoice"})

FILE_TABLES = {
    "balances": FileTable(
        "Balances",
        files.BALANCES,
        "Debits are positive. What is not known is blank.",
        "account closing proof",
        opens={
            "opening": _to_postings(files.BALANCES, "opening"),
            "debits": _to_postings(files.BALANCES, "debits"),
            "credits": _to_postings(files.BALANCES, "credits"),
            "closing": _to_postings(files.BALANCES),
            "own_closing": _to_postings(files.BALANCES),
        },
    ),
    "payouts": FileTable(
        "Payouts",
        files.PAYOUTS,
        "This month's, and earlier ones that had not arrived when it began.",
        "payout_id amount status",
        totalled="amount",
        in_own_currency=True,
        opens={"payout_id": _TO_PAYOUT, "amount": _TO_PAYOUT},
        filters={"status": Filter("replace(status, '_', ' ')")},
    ),
    "debtors": FileTable(
        "Open invoices",
        files.AGED_DEBTORS,
        "What customers owed at the end of the month, before any unapplied cash. Open an invoice to write it off.",
        "customer owed",
        totalled="owed",
        in_own_currency=True,
        opens={"invoice": _TO_INVOICE, "owed": _TO_INVOICE, "customer": Opens("debtors", {"customer": "customer"})},
        filters={"age": Filter("bucket", "Age: {}"), "customer": Filter("customer"), "currency": Filter("currency")},
    ),
    "receipts": FileTable(
        "Receipts",
        files.ALLOCATIONS,
        "Each receipt of the month, and the invoice that it pays.",
        "payer amount",
        totalled="amount",
        in_own_currency=True,
        opens={"invoice": _TO_INVOICE},
    ),
    "customers": FileTable(
        "Customers",
        files.CUSTOMERS,
        "The cash collected from each, less refunds and chargebacks.",
        "name net_revenue",
        totalled="gross_revenue refund_amount chargeback_amount net_revenue",
        opens={
            "gross_revenue": _to_transactions_of_customer("payments"),
            "refund_amount": _to_transactions_of_customer("refunds"),
            "chargeback_amount": _to_transactions_of_customer("chargebacks"),
            "net_revenue": _to_transactions_of_customer(None),
        },
    ),
    "journal": _journal("Journal", files.JOURNAL, "What your accounting package lacks."),
    "catch-up": _journal(
        "Catch-up journal",
        files.CATCH_UP_JOURNAL,
        "What your ledger may have already, from before this month. Post each part that it lacks, and no other.",
    ),
    "tax": FileTable(
        "Tax",
        files.TAX,
        "Sales less refunds and chargebacks, with prior periods.",
        "country rate tax",
        totalled="net tax",
        opens={"tax": Opens("postings", {"band": "concat_ws(' ', country, rate::double)", "role": "'tax'"})},
    ),
    "deferred": FileTable(
        "Deferred revenue",
        files.DEFERRED,
        "Each invoice's days of service, month by month, without tax.",
        "invoice month earned",
        hidden="from to",
    ),
    "prior-periods": FileTable(
        "Prior periods",
        files.PRIOR_PERIODS,
        "Rows of signed months to which today's files give another figure. The change is posted in this month.",
        "kind change",
        totalled="change",
        totalled_within="cash",
        last="id",
        filters={"cash": Filter("is_revenue", "Changes to the cash collected")},
    ),
    "placements": FileTable(
        "Placements",
        ROWS,
        "The billing book against the invoices and the cash, on all dates.",
        "placement_id fee verdict",
        hidden="client_id invoice_count",
    ),
}
