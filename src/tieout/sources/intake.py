"""What sources hand over: orders with their buyers, movements, the rows that they left, and what they could not know.
For a close they also hand over each row of cash in an account, and the balances that were stated for it.

All of it stays in the engine. A source gives a query, and a column that the query lacks is null.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import NamedTuple

from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import Problem, Problems, shown
from tieout.money import USD, Currency, figure
from tieout.reading.cells import AMOUNT_TYPE, declare_words
from tieout.reading.local import LocalFiles
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.rate_files import RatePart
from tieout.sources.statement import Statement

LASTING_PREFIX = "lasting_"

_LOCATION = "source varchar, account varchar, file varchar, line bigint, row_order bigint, batch integer"
_MONEY = f"amount {AMOUNT_TYPE}, currency varchar"
_SETTLED = f"settled_amount {AMOUNT_TYPE}, settled_currency varchar"  # What the processor paid for it, if converted.
_BUYER = ", ".join(f"buyer_{fact} varchar" for fact in ("id", "email", "phone", "name", "country"))
_TABLES = {
    "source_orders": f"id varchar, status varchar, {_MONEY}, {_SETTLED}, {_BUYER}, tax {AMOUNT_TYPE}",
    "source_movements": f"kind varchar, id varchar, order_id varchar, {_MONEY}, {_SETTLED}, status varchar, "
    "date varchar, sale_date varchar, is_reversal boolean default false, gateway varchar, "
    f"tax {AMOUNT_TYPE}, cash_id varchar",
    "source_cash": f"kind varchar, id varchar, date varchar, {_MONEY}, fee {AMOUNT_TYPE}, stated_net {AMOUNT_TYPE}, "
    "payout_id varchar, paid_in varchar, paid_on date, party varchar, party_account varchar, text varchar, "
    "reference varchar, is_reversal boolean default false",
    "source_invoices": "number varchar, is_credit_note boolean, customer varchar, email varchar, reference varchar, "
    f"issued date, due date, total {AMOUNT_TYPE}, tax {AMOUNT_TYPE}, paid {AMOUNT_TYPE}, open_amount {AMOUNT_TYPE}, "
    "currency varchar, status varchar",
    "source_invoice_lines": "number varchar, is_credit_note boolean, description varchar, placement varchar, "
    f"amount {AMOUNT_TYPE}, tax {AMOUNT_TYPE}",
    "left_rows": f"reason varchar, {_MONEY}",
    "covered_spans": "starts timestamptz, ends timestamptz, goes_by_sale boolean, shop varchar",
}


class Remark(NamedTuple):
    """Words for the rows that meet a condition. Both are SQL."""

    condition: str
    text: str


class Lasting(NamedTuple):
    """Rows of a table that stays as it is to the end of the run. They are read where they are, and not copied."""

    table: str
    condition: str = "true"

    def where(self, condition: str) -> "Lasting":
        return Lasting(self.table, f"{self.condition} and ({condition})")

    def __str__(self) -> str:
        return f"{self.table} where {self.condition}"


class Intake:
    def __init__(
        self, engine: Duck, settings: Mapping[str, SourceSettings], currency: Currency = USD, *, keeps_cash: bool
    ) -> None:
        """`settings` are by each file's name. An import has no use for cash, and so does not keep it."""
        self.engine, self.files, self._settings = engine, LocalFiles(engine), dict(settings)
        self.currency, self.keeps_cash = currency, keeps_cash
        self.problems = Problems()
        self.statements: list[Statement] = []
        self.rate_parts: list[RatePart] = []  # Open, and still to be read by `load_rates`.
        self.books: list[TableFile] = []  # Extracts of the billing book.
        self.caveats: list[str] = []
        self.warnings: list[str] = []
        self.source = ""  # The name of the one that is being read.
        self.account = ""  # That of the files that are being read, unless they name their own.
        self.accounts: dict[str, list[str]] = {}  # Those of each shop and processor that has been reached.
        self._batches = count()
        declare_words(engine, ["paid"])  # Exports have words of their own, which stay text.
        self._in_place: dict[str, list[str]] = {name: [] for name in _TABLES}  # Queries for lasting rows.
        for name, columns in _TABLES.items():
            engine.execute(f"create table copied_{name} ({columns}, {_LOCATION})")
            engine.create_view(name, f"from copied_{name}")

    def settings_of(self, file: TableFile) -> SourceSettings:
        return self._settings[file.name]

    def share_settings(self, archive: TableFile, member: TableFile) -> None:
        self._settings[member.name] = self.settings_of(archive)

    def make_lasting(self, name: str) -> Lasting:
        """Keep a large table, which nothing will change any more, under a name of its own."""
        lasting = f"{LASTING_PREFIX}{next(self._batches)}_{name}"
        self.engine.execute(f"alter table {name} rename to {lasting}")
        self.engine.create_view(name, f"from {lasting}")
        return Lasting(lasting)

    def add_orders(self, rows: str | Lasting, **columns: str) -> None:
        """`rows` is SQL after `from`, with `file`, `line` and `row_order`. `columns` gives SQL for each of ours."""
        self._add("source_orders", rows, columns)

    def mark_as_paid(self, order_ids: str) -> None:
        """`order_ids` is a query for orders of a shop that were added before."""
        self.engine.execute(f"update copied_source_orders set status = 'paid' where id in ({order_ids})")

    def add_movements(self, rows: str | Lasting, **columns: str) -> None:
        """Of money that goes out, `amount` is its size. `date` is ISO text.

        A shop gives the `gateway` that took the money, as a word in lower case, or "" where it cannot tell.
        `tax` is the part of `amount` that the source says is tax. A receipt gives its bank line as `cash_id`.
        """
        self._add("source_movements", rows, columns)

    def add_cash(self, rows: str | Lasting, **columns: str) -> None:
        """Rows that move an account's balance by `amount - fee`, each once. A row of revenue is given both ways.

        `kind` is one of `CASH_KINDS`, and `id` stays the same in any later download. `amount` is signed, and
        `stated_net` is what the export itself makes of it and the fee. `date` is ISO text on the source's own clock.
        A payout, or its failure, has its `payout_id`. Other rows name the payout that they were `paid_in`, and give
        the day that it was `paid_on` only if the export has no rows for its payouts.
        """
        if self.keeps_cash:
            self._add("source_cash", rows, columns)

    def add_invoices(self, rows: str, **columns: str) -> None:
        """Each invoice and credit note once. `status` is owed, draft or voided; a credit note's amounts are negative.

        `paid` and `open_amount` are what the accounting package says, and null where it does not.
        """
        self._add("source_invoices", rows, columns)

    def add_invoice_lines(self, rows: str, **columns: str) -> None:
        self._add("source_invoice_lines", rows, columns)

    def cover_days(self, rows: str, date: str, *, goes_by_sale: bool = False, shop: str | None = None) -> None:
        """Say that these rows of a processor are all of its money, from the first day of each file to the last.

        An export that `goes_by_sale` has all refunds of those days' sales, and gives each its `sale_date`. A processor
        that serves one `shop` only gives that shop's account.
        """
        origin = f"file, {literal(self.source)} as source, {literal(goes_by_sale)} as goes_by_sale"
        origin += f", {literal(self.account)} as account, {literal(shop)} as shop"
        # Text with one offset is in the order of time, so only the first and last of each need be read as times.
        ends = f"select file, unnest([min({date}), max({date})]) as date from {rows} group by file, {date}[20:]"
        spans = f"select {span_of(moment_of('date'))}, {origin} from ({ends}) group by file"
        self.engine.execute(f"insert into copied_covered_spans by name {spans}")

    def leave(self, rows: str | Lasting, *, reason: str, amount: str = "null", currency: str = "null") -> None:
        self._add("left_rows", rows, {"reason": reason, "amount": amount, "currency": currency})

    def leave_unfamiliar(self, rows: str, *, reason: str, amount: str, currency: str) -> None:
        self.leave(rows, reason=reason, amount=amount, currency=currency)
        for (words,) in self.engine.rows(f"select {reason} from {rows} group by 1 order by min(row_order)"):
            self.warn(f"The import left rows of the unfamiliar kind {shown(words)}. Check that they are not revenue.")

    def caveat(self, *texts: str) -> None:
        """What the files cannot tell. It reaches the notes of each reconciliation."""
        self.caveats += [text for text in dict.fromkeys(texts) if text not in self.caveats]

    def warn(self, *texts: str) -> None:
        """A caveat that means money is missing or doubtful. Each reconciliation flags it."""
        self.warnings += [text for text in dict.fromkeys(texts) if text not in self.warnings]

    def remarks(self, rows: str, remarks: Iterable[Remark]) -> list[str]:
        """Each text that the rows give cause for, in the order in which they first do."""
        found = " union all ".join(
            f"select {text} as text, min(row_order) as first_row, {number} as number "
            f"from {rows} where {condition} group by 1"
            for number, (condition, text) in enumerate(remarks)
        )
        return [text for (text,) in self.engine.rows(f"select text from ({found}) order by first_row, number")]

    def refuse(self, rows: str, values: str, describe: Callable[..., tuple[str, str]]) -> None:
        """Make a problem of each of `rows`. `describe` is given the row's `values`, and gives finding and remedy."""
        found, more = self.engine.first_rows(f"select file, line, {values} from {rows} order by row_order")
        self.problems.add((Problem(f"{file}:{line}", *describe(*cells)) for file, line, *cells in found), more=more)

    def total_in_words(self, rows: str, amount: str = "amount") -> str:
        """Such as "15.00 EUR and 1,200.00 USD". It is empty when there are no rows."""
        code = "coalesce(cast(currency as varchar), '')"
        query = f"select coalesce(sum({amount}), 0), {code} from {rows} group by 2 order by 2"
        return " and ".join(f"{figure(total)} {currency}" for total, currency in self.engine.rows(query))

    def _add(self, table: str, rows: str | Lasting, columns: dict[str, str]) -> None:
        columns = {"account": literal(self.account)} | columns
        columns |= {"source": literal(self.source), "batch": str(next(self._batches))}
        columns |= {name: name for name in ("file", "line", "row_order")}
        if isinstance(rows, Lasting):
            (declared,) = self.engine.one_row(
                f'select list([column_name, column_type, "default"]) from (describe copied_{table})'
            )
            typed = [
                f"cast({columns.get(name, usual or 'null')} as {type_}) as {name}" for name, type_, usual in declared
            ]
            self._in_place[table].append(f"select {', '.join(typed)} from {rows}")
            self.engine.create_view(table, " union all ".join([f"from copied_{table}", *self._in_place[table]]))
        else:
            values = ", ".join(f"{value} as {name}" for name, value in columns.items())
            self.engine.execute(f"insert into copied_{table} by name select {values} from {rows}")


def moment_of(date: str) -> str:
    """SQL for ISO text on a clock that all sources share."""
    return f"cast({date} as timestamptz)"


def span_of(moment: str) -> str:
    """SQL for when a group's days start and end, in UTC. Two systems may stamp one sale on either side of midnight."""
    first, last, slack = f"min({moment})", f"max({moment})", "interval 2 minutes"
    starts = f"least(date_trunc('day', {first}), {first} - {slack})"
    ends = f"greatest(date_trunc('day', {last}) + interval 86399 seconds, {last} + {slack})"
    return f"{starts} as starts, {ends} as ends"
