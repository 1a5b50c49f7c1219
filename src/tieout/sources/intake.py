"""What sources hand over: entries, documents, stated balances, the rows that they left, and what they could not know.

All of it stays in the engine. A source gives SQL for its rows, and for each of the columns in `model/relations.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tieout.doubts import Doubt, Stake, doubt
from tieout.engines import Row
from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import Location, Problem, Problems, shown
from tieout.model import relations
from tieout.model.period import Span
from tieout.model.statements import StatedTotal, Statement
from tieout.model.trial_balances import TrialBalance
from tieout.money import USD, Currency, figure
from tieout.reading.cells import declare_words
from tieout.reading.local import LocalFiles
from tieout.reading.part import TableFile
from tieout.settings import ShapeSettings, SourceSettings
from tieout.sources.lines_in_use import LinesInUse
from tieout.sources.rates.files import RatePart

KEPT_PREFIX = "kept_"
GIVEN_TWICE = "rows given twice"

_RELATIONS = {
    "source_entries": relations.ENTRIES,
    "source_orders": relations.ORDERS,
    "source_invoices": relations.INVOICES,
    "source_invoice_lines": relations.INVOICE_LINES,
    "source_unstated": relations.UNSTATED,
    "source_services": relations.SERVICES,
    "source_stripe_invoices": relations.STRIPE_INVOICES,
    "source_advances": relations.ADVANCES,
    "invoice_history": relations.INVOICE_HISTORY,
    "left_rows": relations.LEFT_ROWS,
    "covered_spans": relations.COVERED_SPANS,
}


# A time that names no zone is on the company's clock.
_CLOCK = """
create or replace macro moment_of(text) as
if(length(text) > 19, cast(text as timestamptz), timezone({zone}, cast(text as timestamp)));
create or replace macro start_of_day(moment) as timezone({zone}, date_trunc('day', timezone({zone}, moment)))
"""


class Remark(NamedTuple):
    """Words for the rows that meet a condition. Both are SQL."""

    condition: str
    text: str


class KeptRows(NamedTuple):
    """Rows of a table that stays as it is to the end of the run. They are read where they are, and not copied."""

    table: str
    condition: str = "true"

    def where(self, condition: str) -> "KeptRows":
        return KeptRows(self.table, f"{self.condition} and ({condition})")

    def __str__(self) -> str:
        return f"{self.table} where {self.condition}"


class Intake:
    def __init__(
        self,
        engine: Duck,
        settings: Mapping[str, SourceSettings],
        currency: Currency = USD,
        timezone: str | None = None,
    ) -> None:
        """`settings` are by each file's name. The currency and the time zone are the company's."""
        self.engine, self.files, self._settings = engine, LocalFiles(engine), dict(settings)
        self.currency, self.timezone = currency, timezone
        self.problems = Problems()
        self.shapes: Sequence[ShapeSettings] = ()  # The settings of banks' tables that go by no file's name.
        self.statements: list[Statement] = []
        self.days_end_balances: dict[tuple[str, str, date], Statement] = {}  # By account, currency and day.
        self.totals: list[StatedTotal] = []
        self.signed_movements: Sequence[Path] = ()  # The file of each signed close.
        self.first_unsigned_day = date.min
        self.signed_layouts: Mapping[Path, str] = {}  # Of the downloads that are as a signed close read them.
        # By source and file, from the first date in any of its columns to the last.
        self.days_of_exports: dict[str, dict[str, Span]] = defaultdict(dict)
        self.trial_balances: list[TrialBalance] = []
        self.lines_in_use = LinesInUse(engine)
        self.rate_parts: list[RatePart] = []  # Open, and still to be read by `load_rates`.
        self.extracts: list[TableFile] = []  # Of the billing book.
        self.caveats: list[str] = []
        self.doubts: list[Doubt] = []
        # The same two, of what bears on fees, payouts and balances but not on revenue.
        self.cash_caveats: list[str] = []
        self.cash_doubts: list[Doubt] = []
        self.source = ""  # The name of the one that is being read.
        self.account = ""  # That of the files that are being read, unless they name their own.
        self.accounts: dict[str, list[str]] = {}  # Those of each shop and processor that has been reached.
        self.signed_processors: set[str] = set()  # The accounts of those in signed closes, which may have no rows now.
        self.has_signed_invoicing = False  # Whether those have Stripe's invoices or deferred revenue.
        self._batches = count()
        engine.execute(_CLOCK.format(zone=literal(timezone or "UTC")))
        declare_words(engine, ["paid"])  # Exports have words of their own, which stay text.
        self._kept: dict[str, list[str]] = {name: [] for name in _RELATIONS}  # Queries for the kept rows.
        for name, columns in _RELATIONS.items():
            engine.load_rows(f"copied_{name}", columns | relations.PLACE, [])
            engine.create_view(name, f"from copied_{name}")

    def settings_of(self, file: TableFile) -> SourceSettings:
        return self._settings[file.name]

    @property
    def accounts_in_settings(self) -> set[str]:
        return {settings.account for settings in self._settings.values() if settings.account}

    def share_settings(self, archive: TableFile, member: TableFile) -> None:
        self._settings[member.name] = self.settings_of(archive)

    def keep(self, name: str) -> KeptRows:
        """Keep a table that may be large, and that nothing will change any more, under a name of its own."""
        kept = f"{KEPT_PREFIX}{next(self._batches)}_{name}"
        self.engine.execute(f"alter table {name} rename to {kept}")
        self.engine.create_view(name, f"from {kept}")
        return KeptRows(kept)

    def add_entries(self, rows: str | KeptRows, *same_names: str, **columns: str) -> None:
        """Give rows that move money, each once.

        `rows` is SQL after `from`, with `file`, `line` and `row_order`. `same_names` are those of its columns that are
        called as ours are, and `columns` gives SQL for any others.
        """
        given = {name: name for name in same_names} | columns
        self._add("source_entries", rows, {"sale_id": given["id"]} | given)

    def add_orders(self, rows: str, **columns: str) -> None:
        self._add("source_orders", rows, columns)

    def add_invoices(self, rows: str, **columns: str) -> None:
        self._add("source_invoices", rows, columns)

    def add_invoice_lines(self, rows: str, **columns: str) -> None:
        self._add("source_invoice_lines", rows, columns)

    def add_unstated(self, rows: str, lacks: str) -> None:
        self._add(
            "source_unstated", rows, {"number": "number", "is_credit_note": "is_credit_note", "lacks": literal(lacks)}
        )

    def state_tax(self, invoices: str) -> None:
        """Give invoices the `tax` of these rows, and take away their lines, for those to be given that have it too."""
        is_one = "given.number = stated.number and given.is_credit_note = stated.is_credit_note"
        self.engine.execute(
            f"update copied_source_invoices as given set tax = stated.tax from {invoices} as stated where {is_one};"
            f"delete from copied_source_invoice_lines as given using {invoices} as stated where {is_one}"
        )

    def add_services(self, rows: str) -> None:
        self._add("source_services", rows, {name: name for name in relations.SERVICES})

    def add_stripe_invoices(self, rows: str, **columns: str) -> None:
        self._add("source_stripe_invoices", rows, columns)

    def add_advances(self, rows: str) -> None:
        self._add("source_advances", rows, {name: name for name in relations.ADVANCES})

    def add_invoice_history(self, rows: str, fact: str, *, day: str, amount: str) -> None:
        columns = {"number": "number", "is_credit_note": "is_credit_note", "day": day, "amount": amount}
        self._add("invoice_history", rows, columns | {"fact": literal(fact)})

    def cover_days(self, rows: str, date: str, *, goes_by_sale: bool = False, shop: str | None = None) -> None:
        """Say that these rows of a processor are all of its money, from the first day of each file to the last.

        An export that `goes_by_sale` has all refunds of those days' sales, and gives each its `sale_date`. A processor
        that serves one `shop` only gives that shop's account.
        """
        origin = f"file, {literal(self.source)} as source, {literal(goes_by_sale)} as goes_by_sale"
        origin += f", {literal(self.account)} as account, {literal(shop)} as shop"
        # Text with one offset is in the order of time, so only the first and last of each need be read as times.
        ends = f"select file, unnest([min({date}), max({date})]) as date from {rows} group by file, {date}[20:]"
        spans = f"select {span_of('moment_of(date)')}, {origin} from ({ends}) group by file"
        self.engine.execute(f"insert into copied_covered_spans by name {spans}")

    def leave(self, rows: str | KeptRows, *, reason: str, amount: str = "null", currency: str = "null") -> None:
        self._add("left_rows", rows, {"reason": reason, "amount": amount, "currency": currency})

    def leave_repeats(self, rows: str, amount: str) -> None:
        """Leave rows whose money another row has given. They have a column `currency`."""
        self.leave(rows, reason=literal(GIVEN_TWICE), amount=amount, currency="currency")

    def leave_unfamiliar(self, rows: str, day: str, *, reason: str, amount: str, currency: str) -> None:
        self.leave(rows, reason=reason, amount=amount, currency=currency)
        for (kind,) in self.distinct(reason, rows):
            text = f"Rows of the unfamiliar kind {shown(kind)} are left out. Check that they are not revenue."
            stakes = self.stakes(f"(from {rows}) where {reason} = {literal(kind)}", day, amount)
            self.warn(doubt("kind_unfamiliar", text, kind=kind).about(stakes))

    def caveat(self, *texts: str) -> None:
        """What the files cannot tell. It reaches the notes of each reconciliation."""
        self.caveats += [text for text in dict.fromkeys(texts) if text not in self.caveats]

    def warn(self, *doubts: Doubt) -> None:
        """Say that money may be missing or doubtful. Each reconciliation flags it."""
        self.doubts = list({raised.text: raised for raised in (*self.doubts, *doubts)}.values())

    @property
    def warnings(self) -> list[str]:
        return [raised.text for raised in self.doubts]

    def distinct(self, values: str, rows: str) -> list[Row]:
        """The different values that the rows have, in the order in which they first do. Both are SQL."""
        return list(self.engine.rows(f"select {values} from {rows} group by all order by min(row_order)"))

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
        problems = (Problem.at(Location(file, line), *describe(*cells)) for file, line, *cells in found)
        self.problems.add(problems, more=more)

    def not_yet_signed(self, rows: str, date: str = "date") -> str:
        """Those of them that no signed close has spoken of. `date` is SQL for ISO text."""
        return f"(from (from {rows}) where ({date} < {literal(str(self.first_unsigned_day))}) is not true)"

    def total_in_words(self, rows: str, amount: str = "amount") -> str:
        """Such as "15.00 EUR and 1,200.00 USD". It is empty when there are no rows."""
        code = "coalesce(cast(currency as varchar), '')"
        query = f"select coalesce(sum({amount}), 0), {code} from {rows} group by 2 order by 2"
        return " and ".join(f"{figure(total)} {currency}" for total, currency in self.engine.rows(query))

    def stakes(self, rows: str, day: str, amount: str = "amount", *, until: str | None = None) -> list[Stake]:
        """What the rows put in doubt, day by day. All are SQL. A row with no day may be of any."""
        ends = [self._day_of(f"cast({end} as varchar)") for end in (day, until or day)]
        place = "min_by(file || ':' || line, (file, line))"
        query = f"select {', '.join(ends)}, sum(abs({amount})), cast(currency as varchar), {place} from {rows}"
        found = self.engine.rows(f"{query} group by all order by all")
        return [Stake(first or date.min, last or date.max, *money) for first, last, *money in found]

    def _day_of(self, date: str) -> str:
        """SQL for the day of ISO text. A time in UTC falls on the company's day, as its money does."""
        local = f"timezone({literal(self.timezone or 'UTC')}, moment_of({date}))"
        return f"if(ends_with({date}, 'Z'), cast({local} as date), cast({date}[:10] as date))"

    def _add(self, relation: str, rows: str | KeptRows, columns: dict[str, str]) -> None:
        declared = _RELATIONS[relation] | relations.PLACE
        if unknown := columns.keys() - declared.keys():
            raise TypeError(f"{relation} has no column {', '.join(sorted(unknown))}")
        columns = {"account": literal(self.account)} | columns
        columns |= {"source": literal(self.source), "batch": str(next(self._batches))}
        columns |= {name: name for name in ("file", "line", "row_order")}
        cells = ", ".join(f"cast({columns.get(name, 'null')} as {type_}) as {name}" for name, type_ in declared.items())
        # Few rows cost less to copy once than to map at each use.
        if isinstance(rows, KeptRows) and not self.engine.has_few_rows(rows.table):
            self._kept[relation].append(f"select {cells} from {rows}")
            self.engine.create_view(relation, " union all ".join([f"from copied_{relation}", *self._kept[relation]]))
        else:
            self.engine.execute(f"insert into copied_{relation} select {cells} from {rows}")


def span_of(moment: str) -> str:
    """SQL for when a group's days start and end. Two systems may stamp one sale on either side of midnight."""
    first, last, slack = f"min({moment})", f"max({moment})", "interval 2 minutes"
    starts = f"least(start_of_day({first}), {first} - {slack})"
    ends = f"greatest(start_of_day({last}) + interval 86399 seconds, {last} + {slack})"
    return f"{starts} as starts, {ends} as ends"
