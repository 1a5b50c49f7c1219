"""Every table that a month can have, by the name in its address."""

from collections.abc import Mapping

from tieout.books.build import POSTINGS
from tieout.closing.files import AGED_DEBTORS, EXCEPTION_COLUMNS, EXCEPTIONS
from tieout.model.relations import AMOUNT
from tieout.review.month import Month
from tieout.review.tables import of_rows
from tieout.review.tables.listing import Column, Listing, Opens
from tieout.review.tables.of_files import FILE_TABLES
from tieout.review.tables.relations import Relations

BRIDGES = {
    "bank-bridge": ("From cash collected to the bank", "bridge_parts"),
    "earned-bridge": ("From cash collected to earned", "earned_parts"),
}


def titles_of_tables(month: Month) -> dict[str, tuple[str, str]]:
    """Those that are worth opening whole, each with what it holds."""
    titles = {
        "transactions": ("Transactions", "Every row that moves money, as it was read."),
        "accounts": ("Accounts", "Each bank account and processor, from opening to closing."),
        "exceptions": ("Exceptions", "All that a person should look at, with who decided what."),
    }
    titles |= {name: (table.title, table.note) for name, table in FILE_TABLES.items() if month.has(table.file)}
    if month.summary.ledger:
        titles["ledger"] = "Against the ledger", "The books beside your package's trial balance."
    if month.has(POSTINGS):
        titles["bank-lines"] = "Bank lines", "Each line of the statements, and what it was taken for."
        titles["postings"] = "Postings", "Every debit and credit of the month."
    return titles


def listing_named(name: str, relations: Relations, filters: Mapping[str, str]) -> Listing | None:
    month = relations.month
    if name in BRIDGES and month.summary.bank_bridge:
        return of_rows.parts_of_bridge(relations, *BRIDGES[name])
    if name == "ages":
        return _debts_by_age(relations)
    if name not in titles_of_tables(month):
        return None
    if name in FILE_TABLES:
        return FILE_TABLES[name].listing(relations, filters)
    if name in ("transactions", "postings"):
        return (of_rows.postings if name == "postings" else of_rows.transactions)(relations, filters)
    others = {"bank-lines": of_rows.bank_lines, "accounts": _accounts, "exceptions": _exceptions}
    return others.get(name, _against_the_ledger)(relations)


def _exceptions(relations: Relations) -> Listing:
    """As they stand now. Just after a decision, the draft's own file has yet to say so."""
    names = [*EXCEPTION_COLUMNS, "title"]
    types = {f"its_{name}": "varchar" for name in names} | {"place": "integer"}  # SQL keeps some of those names.
    rows = (
        [*(getattr(exception, name) for name in EXCEPTION_COLUMNS), exception.name, place]
        for place, exception in enumerate(relations.month.exceptions)
    )
    relations.engine.load_rows("saved_exceptions", types, rows)
    cells = ", ".join(f'its_{name} as "{name}"' for name in names)
    columns = [
        Column("Exception", "title", opens=Opens("exception", {"key": "key"}), is_on_phone=True),
        Column("Amount", f"cast(amount as {AMOUNT})", "money", is_on_phone=True),
        Column("Currency", "currency"),
        Column("Status", "status", "status", is_on_phone=True),
        Column("What happened", "what", "prose"),
        Column("Source", '"at"', "location"),
        Column("Decision", """nullif(concat_ws(' ', decision, "to"), '')"""),
        Column("By", '"by"'),
        Column("Reason", "reason", "prose"),
        Column("Customer", "customer"),
        Column("Key", "key"),
    ]
    return Listing("Exceptions", f"(select {cells}, place from saved_exceptions)", columns, "place", file=EXCEPTIONS)


def _debts_by_age(relations: Relations) -> Listing:
    sums = f"count(*) as invoices, sum(cast(owed as {AMOUNT})) as owed, min(cast(days_overdue as bigint)) as days"
    to_invoices = Opens("debtors", {"age": "bucket", "currency": "currency"})
    columns = [
        Column("Days overdue", "bucket", is_on_phone=True),
        Column("Invoices", "invoices", "count"),
        Column("Owed", "owed", "money", to_invoices, is_totalled=True, in_currency="currency", is_on_phone=True),
        Column("Currency", "currency"),
    ]
    rows = f"(select bucket, currency, {sums} from {relations.file(AGED_DEBTORS)} group by all)"
    return Listing("Debtors by age", rows, columns, "currency, days")


def _accounts(relations: Relations) -> Listing:
    figures = dict.fromkeys(["opening", "money_in", "money_out", "closing"], AMOUNT)
    types = {"account": "varchar", "currency": "varchar", **figures, "proof": "varchar"}
    rows = (vars(account).values() for account in relations.month.summary.accounts)
    relations.engine.load_rows("accounts", types, map(list, rows))

    def moved(direction: str) -> Opens:
        return Opens("transactions", {"account": "account", "currency": "currency", "moved": f"'{direction}'"})

    def balance(**filters: str) -> Opens | None:
        filters["money_of"] = "account || ' ' || currency"
        return Opens("postings", filters) if relations.month.has(POSTINGS) else None

    columns = [
        Column("Account", "account", opens=Opens("transactions", {"account": "account"}), is_on_phone=True),
        Column("Currency", "currency"),
        Column("Opening", "opening", "money", balance(side="'opening'")),
        Column("Money in", "money_in", "money", moved("in")),
        Column("Money out", "money_out", "money", moved("out")),
        Column("Closing", "closing", "money", balance(), is_on_phone=True),
        Column("Balance proof", "proof", "status", is_on_phone=True),
    ]
    note = "Each is in its own currency, on its own days. A balance that no file states is blank."
    return Listing("Accounts", "accounts", columns, "account, currency", note)


def _against_the_ledger(relations: Relations) -> Listing:
    figures = dict.fromkeys(["ours", "to_post", "to_record", "rates", "ledger", "difference"], AMOUNT)
    types = {"account": "varchar", "day": "date", **figures, "location": "varchar", "outcome": "varchar"}
    rows = ([*vars(figure).values(), figure.outcome] for figure in relations.month.summary.ledger)
    relations.engine.load_rows("ledger_figures", types, rows)
    headings = "Books", "To post", "To record", "Rates", "Ledger", "Difference"
    columns = [
        Column("Account", "account", is_on_phone=True),
        Column("Day", "day", "date"),
        *(Column(heading, name, "money") for heading, name in zip(headings, figures, strict=True)),
        Column("Outcome", "outcome", "status", is_on_phone=True),
        Column("Source", "location", "location"),
    ]
    note = "The books, less the journals to post and the receipts to record, are what the ledger should have."
    return Listing("Against the ledger", "ledger_figures", columns, "day, account", note)
