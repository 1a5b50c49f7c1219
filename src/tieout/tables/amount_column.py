"""A column of amounts. SQL reads those in the file's usual form; Python reads each other spelling once."""

import re
from collections.abc import Iterator
from decimal import Decimal

from tieout.engines import Row
from tieout.engines.sql import literal, lookup
from tieout.errors import Problem, shown
from tieout.money import figure, to_cents, total
from tieout.tables.amounts import LIMIT, MARKS, SYMBOLS, TYPED, minor_units, read_amount, to_four_places
from tieout.tables.headers import paste
from tieout.tables.loading import Loading
from tieout.tables.part import Part
from tieout.tables.schema import Column

MONEY = "decimal(18, 4)"
_MONEY_HEADER = re.compile(r"(?<![a-z])(amount|total|fee|gross|net|tax|price)s?$", re.IGNORECASE)
_MARK_NAMES = {".": "point", ",": "comma"}


class AmountColumn:
    def __init__(self, loading: Loading, part: Part, column: Column) -> None:
        self._loading, self._part, self.column = loading, part, column
        self._at = part.header.positions.get(column.name)
        self._title = part.header.name_of(column.name)
        self._sample = self._cells(self._at)
        given: str | None = "." if self._at in part.numbers else loading.settings.decimal
        self.mark = given or next(filter(None, (read_amount(text).evidence for text in self._sample)), None)
        other = MARKS[self.mark == "."]
        self._group = other if self.mark and any(other in each for each in self._sample) else ""
        self._is_given = bool(given)
        self._ambiguous: set[str] = set()
        self._spellings: str | None = None

    def test(self) -> str:
        """SQL for whether a cell is in the usual form."""
        digits = "[0-9]{1,14}"
        if self._group:
            digits = f"(?:{digits}|[1-9][0-9]{{0,2}}(?:[{self._group}][0-9]{{3}}){{1,3}})"
        fraction = f"(?:[{self.mark}][0-9]{{1,4}})?" if self.mark else ""
        return f"regexp_matches({self.column.name}_cell, '^-?{digits}{fraction}$') as {self.column.name}_is_usual"

    def select(self) -> str:
        """SQL for the number where it is in the usual form, and else for its text."""
        name = self.column.name
        number = f"replace({name}_cell, '{self._group}', '')" if self._group else f"{name}_cell"
        number = f"replace({number}, ',', '.')" if self.mark == "," else number
        return (
            f"case when {name}_is_usual then cast({number} as {MONEY}) end as {name}, "
            f"case when not {name}_is_usual then {name}_cell end as {name}_text"
        )

    def read_spellings(self, cells: str) -> None:
        """Read each unusual spelling both ways, and let the first that shows a decimal mark decide it."""
        text = f"{self.column.name}_text"
        self._spellings = f"{cells}_{self.column.name}"
        columns = {"spelling": "varchar", "by_point": MONEY, "by_comma": MONEY, "symbol": "varchar"}
        spellings = self._loading.engine.rows(
            f"select {text} from {cells} where {text} is not null group by {text} order by min(place)"
        )
        self._loading.engine.load_rows(self._spellings, columns, self._readings(spellings))

    def settle(self, cells: str, marks_in_file: set[str]) -> tuple[str, str]:
        """Report what cannot be read. Gives SQL for the amount as written, and the join that it needs."""
        name, spellings = self.column.name, self._spellings
        self.mark = self.mark or self._mark_from_file(marks_in_file)
        if not spellings:
            return name, ""
        join = f"left join {spellings} on {name}_text = {spellings}.spelling"
        value = f"by_{_MARK_NAMES[self.mark]}" if self.mark else "case when by_point = by_comma then by_point end"
        self._loading.refuse(
            f"{cells} {join} where {name}_text is not null and {value} is null", "spelling", self._title, self._fault
        )
        self._check_symbols(f"{cells} {join}")
        return f"coalesce({name}, {value.replace('by_', f'{spellings}.by_')})", join

    def currency(self, given: str) -> str:
        """SQL for the currency: the one given, or else that of a symbol which stands for only one."""
        if not self._spellings:
            return given
        symbols = self._loading.engine.rows(f"select distinct symbol from {self._spellings} where symbol is not null")
        codes = {symbol: SYMBOLS[symbol][0] for (symbol,) in symbols if len(SYMBOLS[symbol]) == 1 or symbol == "£"}
        return f"coalesce(cast({given} as varchar), {lookup(f'{self._spellings}.symbol', codes)})" if codes else given

    def in_major_units(self, rows: str, value: str) -> str:
        if not self._loading.settings.minor_units:
            return value
        currency = self.column.currency
        codes = {code for (code,) in self._loading.engine.rows(f"select distinct {currency} from {rows}")}
        unit = lookup(currency, {code: unit for code, unit in minor_units().items() if code in codes})
        has_symbol = f"{self._spellings}.symbol is not null and {unit} < 1" if self._spellings else "false"
        self._loading.refuse(
            f"{rows} where {value} is not null and ({value} <> round({value}) or {unit} is null or {has_symbol})",
            f"{value}, {currency}",
            self._title,
            lambda amount, code: (
                f"{figure(amount)} in {shown(code)} is not whole minor units of an ISO 4217 currency",
                "Correct it, or remove minor_units = true.",
            ),
        )
        return f"cast(cast({value} as bigint) * cast({unit} as decimal(5, 4)) as {MONEY})"

    def check_totals(self, rows: str, value: str) -> None:
        """A Total row must be the sum of all rows, or of those in the currency that it names."""
        if self._at is None or not self._part.totals:
            return
        currency = self.column.currency
        query = f"select {currency}, coalesce(sum({value}), 0) from {rows} group by {currency}"
        sums: dict[str, Decimal] = dict(self._loading.engine.rows(query))
        for line, cells in self._part.totals:
            if not (text := cells[self._at] or next((each for each in cells if read_amount(each).evidence), "")):
                continue
            readings = read_amount(TYPED + text if type(text) is not str else text).readings
            stated = {to_cents(readings[mark]) for mark in self.mark or MARKS if abs(readings.get(mark, LIMIT)) < LIMIT}
            expected = [total(sums.values()), *(sums[cell.upper()] for cell in cells if cell.upper() in sums)]
            if not stated & set(map(to_cents, expected)):
                found = f"the Total row says {shown(text)}, but the rows add up to {figure(expected[-1])}"
                where = f"{self._part.reading.file}:{line}"
                self._loading.problems.add([Problem(where, found, "Look for missing or filtered rows.", self._title)])

    def _cells(self, at: int | None) -> list[str]:
        """A column's text cells among the first rows. A workbook's numbers say nothing of how its text is written."""
        return [row[at] for row in self._part.sample if at is not None and at < len(row) and type(row[at]) is str]

    def _readings(self, spellings: Iterator[Row]) -> Iterator[Row]:
        for (text,) in spellings:
            amount = read_amount(text)
            self.mark = self.mark or amount.evidence
            if not self.mark and amount.is_ambiguous:
                self._ambiguous.add(text)
            values = (to_four_places(amount.readings[mark]) if mark in amount.readings else None for mark in MARKS)
            yield text, *values, amount.symbol or None

    def _mark_from_file(self, marks: set[str]) -> str | None:
        others = [at for at, name in enumerate(self._part.header.names) if _MONEY_HEADER.search(name)]
        marks = marks or {mark for at in others for text in self._cells(at) if (mark := read_amount(text).evidence)}
        if len(marks) == 1:
            return min(marks)
        is_bare = self._part.reading.separator == "," and not any("," in text for text in self._ambiguous)
        if not (is_bare and self._ambiguous) or self._part.has_quoted_point(self._ambiguous):
            return None
        self._part.assumed_point = min(self._ambiguous)
        return "."

    def _fault(self, text: str) -> tuple[str, str]:
        readings, text = read_amount(text).readings, shown(text.removeprefix(TYPED))
        table = self._part.header.schema.name
        if not readings:
            return f"{text} is not an amount", "Write a number such as 1234.50."
        if not self.mark and len(set(readings.values())) > 1:
            both = " or ".join(f"{readings[mark].normalize():f} (decimal {_MARK_NAMES[mark]})" for mark in MARKS)
            return f"{text} could be {both}", f'{paste(table, "decimal", ".")} or decimal = ","'
        if (value := readings.get(self.mark or ".")) is None:
            why = "tieout.toml says that the column has" if self._is_given else "the column otherwise has"
            found = f"{text} needs a decimal {_MARK_NAMES[min(readings)]}, but {why} a {_MARK_NAMES[self.mark or '.']}"
            return found, "Write all amounts one way."
        if value.copy_abs() >= LIMIT:
            return f"{text} is 10^14 or more", "Check that this column holds amounts."
        return f"{text} has more than four decimals", "Round it in the file."

    def _check_symbols(self, rows: str) -> None:
        currency = self.column.currency
        pairs = self._loading.engine.rows(f"select distinct symbol, {currency} from {rows} where symbol is not null")
        clashes = [
            f"(symbol = {literal(symbol)} and {currency} = {literal(code)})"
            for symbol, code in pairs
            if code and code not in SYMBOLS[symbol]
        ]
        if clashes:
            self._loading.refuse(
                f"{rows} where {' or '.join(clashes)}",
                f"spelling, {currency}",
                self._title,
                lambda text, code: (f"{shown(text)} contradicts the currency {shown(code)}", "Correct one of them."),
            )
