"""A month's files as relations of one engine."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tieout.books.build import MOVEMENTS, POSTINGS
from tieout.books.model_values import values_of_the_model
from tieout.books.runner import SAVED_FILES, Runner
from tieout.books.steps import steps_of_the_books
from tieout.engines.duck import Duck, open_duck, parquet, read_csv
from tieout.outputs.csv import restored
from tieout.review.month import Month

_POSTING = "struct_pack(day, description, id, party, amount, currency, file, line)"


class Relations:
    """Each method makes a relation if it is not there yet, and gives SQL for after `from`."""

    def __init__(self, engine: Duck, month: Month) -> None:
        self.engine, self.month = engine, month
        self._loaded: set[str] = set()

    def header(self, file: str) -> list[str]:
        with (self.month.folder / file).open(encoding="utf-8", newline="") as text:
            return next(csv.reader(text))

    def file(self, file: str) -> str:
        """One of its CSV files, as text. `rowid` is a row's place in it."""
        name = re.sub(r"\W", "_", file)
        if self._is_new(name):
            header = self.header(file)
            cells = ", ".join(f"{restored(quoted)} as {quoted}" for quoted in (f'"{column}"' for column in header))
            rows = read_csv([self.month.folder / file], header, ",", 1)
            self.engine.create_table_in_order(name, f"select {cells} from {rows}")
        return name

    def movements(self) -> str:
        if self._is_new("saved_movements"):
            self.engine.create_view("saved_movements", f"from {parquet(self.month.folder / MOVEMENTS)}")
        return "saved_movements"

    def trails(self) -> str:
        """The movements, each with its payout and its line at the bank."""
        self.movements()
        return f"({steps_of_the_books()['trails'].query({})})"

    def customer_names(self) -> str:
        customers = parquet(self.month.folder / SAVED_FILES["customers_file"])
        name = "min_by(name, (alias_of is not null, file, line))"
        return f"(select canonical_customer_id, {name} as name from {customers} group by all)"

    def pairs(self) -> str:
        return f"(select *, amount < 0 as is_outgoing from {parquet(self.month.folder / POSTINGS)})"

    def postings(self) -> str:
        if self._is_new("postings"):
            self.engine.create_view("postings", self._query_of("postings"))
        return "postings"

    def parts_of_bridge(self, step: str) -> str:
        """The postings in each step, by the rule that added them up for the close."""
        self.postings()
        if self._is_new("payout_statuses"):
            labels = self.month.manifest.details.get("payouts_in_bridge", {})
            self.engine.load_rows("payout_statuses", {"item": "varchar", "label": "varchar"}, labels.items())
        return f"(select label, value, posting.* from ({self._query_of(step)}) where posting is not null)"

    def _query_of(self, step: str) -> str:
        values = values_of_the_model() | {"pairs": self.pairs(), "posting": _POSTING}
        steps = steps_of_the_books()
        return steps[step].query(Runner(self.engine, self.month.currency, values, steps=steps).values)

    def _is_new(self, name: str) -> bool:
        is_new = name not in self._loaded
        self._loaded.add(name)
        return is_new


@contextmanager
def open_relations(month: Month) -> Iterator[Relations]:
    with open_duck() as engine:
        yield Relations(engine, month)
