"""Steps in SQL files, and a runner that puts each after what it reads.

A step is a file under `sql/`, and makes the relation of its name. It is a table unless it says that it is a view.
One that says it is stored as sums by key is a table too, which the engine may make faster.
For revenue's steps, sources give the relations that no step makes: `customers`, `orders`, `movements_as_read`, `rates`
and `rows_in_files`.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from tieout.engines import Engine, Words
from tieout.engines.parsing import relations_read
from tieout.engines.sql import literal, literals, lookup
from tieout.errors import InputError, Problem
from tieout.model.kinds import KINDS, ORDER_STATUSES, ORDER_VERDICTS, OUTSIDE_PERIOD
from tieout.money import Currency

LAYERS = ("staged", "rules", "saved", "totals", "flags", "checks")
"""A step reads only its own layer and earlier ones."""

SAVED_FILES = {
    "ledger_file": "ledger.parquet",
    "orders_file": "ledger_orders.parquet",
    "customers_file": "ledger_customers.parquet",
}

VIEW_MARK = "-- Stored as a view."
_SUMS_MARK = "-- Stored as sums by key."


@dataclass(frozen=True)
class Step:
    layer: str
    name: str
    text: str  # With `$names` still to fill in.

    def query(self, values: Mapping[str, str]) -> str:
        """`values` are SQL already: literals, or the names of relations."""
        return Template(self.text).substitute(values)


def read_steps() -> dict[str, Step]:
    steps = [*_steps_of_kinds(), *steps_in("tieout.books.revenue", LAYERS).values()]
    return {step.name: step for step in sorted(steps, key=lambda step: step.name)}


def steps_in(package: str, layers: Sequence[str]) -> dict[str, Step]:
    steps = []
    for layer in layers:
        for file in files(package).joinpath("sql", layer).iterdir():
            if file.name.endswith(".sql"):
                steps.append(Step(layer, file.name.removesuffix(".sql"), file.read_text(encoding="utf-8")))
    return {step.name: step for step in steps}


def ledger_order() -> str:
    """SQL for the order in which people read the ledger: by kind, and then as in the files."""
    return f"{lookup('kind', {name: number for number, name in enumerate(KINDS)})}, file, line"


def no_rows(columns: Mapping[str, str]) -> str:
    nulls = ", ".join(f"cast(null as {type_}) as {column}" for column, type_ in columns.items())
    return f"select {nulls} where false"


class Runner:
    """Builds steps in one engine, each at most once. Saved ones are written to `folder`."""

    def __init__(
        self,
        engine: Engine,
        currency: Currency,
        values: Mapping[str, str],
        folder: Path | None = None,
        steps: Mapping[str, Step] | None = None,
    ) -> None:
        """`steps` are the ledger's own, unless others are given."""
        self.engine, self.steps, self._folder = engine, steps or read_steps(), folder
        self.values = _values_of_kinds() | _values_of_currency(currency) | dict(values)
        self.row_count = sys.maxsize  # Of the inputs, where that is known.
        self.likely_words: Words = {}  # Of the saved files.
        self._built: set[str] = set()
        dispositions = [disposition.name for kind in KINDS.values() for disposition in kind.dispositions]
        engine.declare_words("term", [*KINDS, *dispositions, OUTSIDE_PERIOD, *ORDER_VERDICTS])

    def on(self, engine: Engine) -> "Runner":
        """The same runner, for an engine that has the same tables. No step may be built by both at once."""
        runner = copy(self)
        runner.engine = engine
        return runner

    def provide(self, name: str, query: str) -> None:
        """Give a relation in place of its step, as when a saved run is opened."""
        self.engine.create_view(name, query)
        self._built.add(name)

    def provide_nothing(self, **relations: Mapping[str, str]) -> None:
        """Give relations with these columns and no rows, which spares the run their steps and all that those read."""
        for name, columns in relations.items():
            self.provide(name, no_rows(columns))

    def query(self, name: str) -> str:
        """A step's query, with all that it reads built."""
        query = self.steps[name].query(self.values)
        self.build_inputs(query)
        return query

    def refuse(self, query: str, describe: Callable[..., str], remedy: str) -> None:
        """Stop at the rows of a query, if it has any. `describe` is given their columns after `file` and `line`."""
        rows, more = self.engine.first_rows(query)
        if problems := [Problem(f"{file}:{line}", describe(*cells), remedy) for file, line, *cells in rows]:
            raise InputError(*problems, more=more)

    def build_inputs(self, query: str) -> None:
        self.build(*(name for name in relations_read(query) if name in self.steps))

    def building(self, name: str) -> AbstractContextManager[None]:
        """Have a step built by the end of a block that does not read it."""
        self.query(name)  # Its inputs are built first, so that the block cannot build them at the same time.
        return self.engine.meanwhile(lambda engine: self.on(engine).build(name))

    def build(self, *names: str) -> None:
        for name in names:
            if name in self._built:
                continue
            query = self.query(name)
            if name in SAVED_FILES:
                assert self._folder
                self.engine.write_parquet(name, query, self._folder / SAVED_FILES[name], likely_words=self.likely_words)
            elif VIEW_MARK in query:
                self.engine.name_query(name, query, self.row_count)
            elif _SUMS_MARK in query:
                self.engine.create_table_of_sums(name, query)
            else:
                self.engine.create_table(name, query)
            self._built.add(name)


def _steps_of_kinds() -> Iterator[Step]:
    """The steps that follow from the kinds, such as `refunds` and `ledger_refunds`. No rule picks out a kind."""
    for kind in KINDS.values():
        for layer, name, rows in (
            ("staged", kind.name, "movements where not is_direct and"),
            ("saved", f"ledger_{kind.name}", "ledger where"),
            ("totals", f"uncounted_{kind.name}", "uncounted where"),
        ):
            yield Step(layer, name, f"{VIEW_MARK}\nselect * from {rows} kind = {literal(kind.name)}")
    rules = {f"{kind.noun}_verdicts": literal(kind.name) for kind in KINDS.values()} | {"direct_verdicts": "kind"}
    verdicts = [f"select {kind}::term as kind, * exclude (kind) from {rule}" for rule, kind in rules.items()]
    yield Step("rules", "verdicts", f"{VIEW_MARK}\n{' union all '.join(verdicts)}")
    statuses: list[tuple[str, str | None]] = [("orders", word) for word in ORDER_STATUSES]
    statuses += [(kind.name, word) for kind in KINDS.values() for word in kind.statuses]
    yield _constants("familiar_statuses", "subject, status", statuses)
    dispositions = [(kind.name, disposition.name) for kind in KINDS.values() for disposition in kind.dispositions]
    yield _constants("declared_dispositions", "kind, disposition", dispositions)


def _constants(name: str, columns: str, rows: Sequence[Sequence[str | None]]) -> Step:
    values = ", ".join(map(literals, rows))
    return Step("staged", name, f"{VIEW_MARK}\nselect * from (values {values}) as given ({columns})")


def _values_of_kinds() -> dict[str, str]:
    revenue = [kind for kind in KINDS.values() if kind.total_column]
    totals = [
        f"coalesce(sum(case when kind = {literal(kind.name)} then shown_value end), 0) as {kind.total_column}"
        for kind in revenue
    ]
    sums = [f"coalesce(sum({kind.total_column}), 0) as {kind.total_column}" for kind in revenue]
    return {
        "incoming_kinds": literals(kind.name for kind in KINDS.values() if kind.sign > 0),
        "outgoing_kinds": literals(kind.name for kind in KINDS.values() if kind.sign < 0),
        "revenue_kinds": literals(kind.name for kind in revenue),
        "deducted_kinds": literals(kind.name for kind in revenue if kind.sign < 0),
        "totals_by_kind": ", ".join(totals),
        "sums_of_totals": ", ".join(sums),
        "net_of_totals": " ".join(f"{'+' if kind.sign > 0 else '-'} {kind.total_column}" for kind in revenue),
    }


def _values_of_currency(currency: Currency) -> dict[str, str]:
    return {
        "currency": literal(currency.code),
        "code": currency.code.lower(),
        "decimals": literal(currency.decimals),
        "half_unit": literal(currency.unit / 2),
    }
