"""A table's amounts. SQL has read those in each file's usual form, and Python reads every other pattern once."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal

from tieout.currencies import DECIMALS
from tieout.engines import Row
from tieout.engines.sql import literal, literals, lookup
from tieout.errors import Location, Problem, shown
from tieout.money import figure, reporting_currency, to_cents, total
from tieout.reading.amounts import (
    LIMIT,
    MARK_NAMES,
    MARKS,
    SYMBOLS,
    TYPED,
    currency_of,
    framed_number,
    read_amount,
    to_four_places,
)
from tieout.reading.cells import AMOUNT_TYPE
from tieout.reading.part import Part
from tieout.reading.schema import Column
from tieout.reading.table import Fault, InputTable


def read_amounts(table: InputTable, cells: str, unusual: Collection[Column]) -> tuple[dict[str, str], str]:
    """SQL for each amount and currency of `cells`, and the joins that it needs. What cannot be read is reported.

    `unusual` are the columns that have other spellings.
    """
    columns = [_AmountColumn(table, cells, column, column in unusual) for column in table.schema.of_type("amount")]
    for part in table.parts:
        shown_marks = {column.marks[part.number] for column in columns if column.is_in(part)}
        marks_in_file = {mark for mark in shown_marks if mark} or part.habits.marks_elsewhere
        for column in columns:
            if column.is_in(part):
                column.settle_mark(part, marks_in_file)
    values: dict[str, str] = {}
    for column in columns:
        column.check()
        values[column.name] = column.amount()
        values[column.currency_column] = column.currency(values.get(column.currency_column, column.currency_column))
    return values, " ".join(column.join for column in columns).strip()


class _AmountColumn:
    """Reads one column of amounts, in which each part has a decimal mark of its own."""

    def __init__(self, table: InputTable, cells: str, column: Column, has_spellings: bool) -> None:
        self.name, self.currency_column = column.name, column.currency
        self.marks = [part.habits.amounts[self.name].decimal_mark for part in table.parts]
        self._table, self._engine = table, table.engine
        self._ambiguous: dict[int, set[str]] = defaultdict(set)  # By part: spellings such as 1.000.
        self._assumed_points: list[Part] = []
        self._spellings = self.join = ""
        if has_spellings:
            self._spellings = spellings = f"{cells}_{self.name}"
            self._read_spellings(cells, spellings)
            self.join = (
                f"left join {spellings} on part = {spellings}.in_part and {self.name}_text = {spellings}.spelling"
            )
        self._rows = f"{cells} {self.join}"

    def is_in(self, part: Part) -> bool:
        return self.name in part.header.positions or self.name in self._table.settings.defaults

    def settle_mark(self, part: Part, marks_in_file: set[str]) -> None:
        """Choose the part's mark: the column's own, or the file's, or else a bare point among commas."""
        mark, ambiguous = self.marks[part.number], self._ambiguous[part.number]
        if not mark and len(marks_in_file) == 1:
            mark = min(marks_in_file)
        is_bare = part.reading.separator == "," and not any("," in text for text in ambiguous)
        if not mark and ambiguous and is_bare and not part.has_quoted_point(ambiguous):
            mark = "."
            self._assumed_points.append(part)
        self.marks[part.number] = mark
        part.reading.decimal_mark = part.reading.decimal_mark or mark

    def check(self) -> None:
        if self._spellings:
            unread = f"{self._rows} where {self.name}_text is not null and {self._as_written()} is null"
            self._table.refuse(unread, "part, spelling", self.name, self._fault)
            self._check_symbols()
        self._check_assumed_points()
        self._check_total_rows()

    def amount(self) -> str:
        """SQL for the amount in major units."""
        settings = self._table.settings
        if not settings.has_minor_units:
            return self._as_written()
        value, currency = self._as_written(), self.currency_column
        codes = {code for (code,) in self._engine.rows(f"select distinct {currency} from {self._rows}")}
        decimals = DECIMALS | settings.given_decimals
        unit = lookup(currency, {code: Decimal(1).scaleb(-decimals[code]) for code in sorted(codes & decimals.keys())})
        has_symbol = f"{self._spellings}.symbol is not null and {unit} < 1" if self._spellings else "false"
        is_unfit = f"{value} is not null and ({value} <> round({value}) or {unit} is null or {has_symbol})"
        cells = f"part, {value}, {currency}"
        self._table.refuse(f"{self._rows} where {is_unfit}", cells, self.name, self._minor_unit_fault)
        return f"cast(cast({value} as bigint) * cast({unit} as decimal(5, 4)) as {AMOUNT_TYPE})"

    def currency(self, given: str) -> str:
        """SQL for the currency: the one given, or else that of a symbol which stands for only one."""
        if not self._spellings:
            return given
        symbols = self._engine.rows(f"select distinct symbol from {self._spellings} where symbol is not null")
        codes = {symbol: currency_of(symbol) for (symbol,) in symbols if currency_of(symbol)}
        return f"coalesce(cast({given} as varchar), {lookup(f'{self._spellings}.symbol', codes)})" if codes else given

    def _read_spellings(self, cells: str, spellings: str) -> None:
        """Read each pattern both ways. The first in a part that only one mark makes sense of decides its mark."""

        def readings(found: Iterator[Row]) -> Iterator[Row]:
            for part, text in found:
                amount = read_amount(text)
                self.marks[part] = self.marks[part] or amount.evidence
                if not self.marks[part] and amount.is_ambiguous:
                    self._ambiguous[part].add(text)
                values = [to_four_places(amount.readings[mark]) if mark in amount.readings else None for mark in MARKS]
                yield part, text, *values, amount.symbol or None

        engine, split, patterns = self._engine, f"{spellings}_split", f"{spellings}_patterns"
        engine.create_table(split, self._split_spellings(cells))
        query = f"select part, pattern from {split} group by 1, 2 order by min(first_row)"
        columns = {"in_part": "integer", "read_as": "varchar", "by_point": AMOUNT_TYPE, "by_comma": AMOUNT_TYPE}
        engine.load_rows(patterns, columns | {"symbol": "varchar"}, readings(engine.rows(query)))
        values = ", ".join(
            f"case when size is null then {name} when {name} = 1 then size when {name} = -1 then -size end as {name}"
            for name in ("by_point", "by_comma")
        )
        engine.create_table(
            spellings,
            f"select in_part, spelling, {values}, symbol "
            f"from {split} inner join {patterns} on part = in_part and pattern = read_as",
        )

    def _split_spellings(self, cells: str) -> str:
        """A query for each `spelling` of each part, and the `pattern` that Python must read of it.

        Where the part's mark is known, SQL reads the `size` of a plain number, and leaves a 1 in its place. So all of
        (€1,234.50) and its like are the one pattern (€1), however many there are. Any other is its own pattern.
        """
        text = f"{self.name}_text"
        found = f"select part, {text} as spelling, min(row_order) as first_row from {cells} where {text} is not null"
        numbers, sizes = [], []
        for mark in MARKS:
            is_its_part = f"part in {self._parts_with(mark)}"
            numbers.append(f"when {is_its_part} then regexp_extract(spelling, {literal(framed_number(mark))}, 1)")
            sizes.append(f"when {is_its_part} then replace(regexp_replace(number, '[^0-9{mark}]', '', 'g'), ',', '.')")
        numbered = f"select *, case {' '.join(numbers)} end as number from ({found} group by 1, 2) as found"
        return f"""
            select part, spelling, first_row,
                case when number <> '' then replace(spelling, number, '1') else spelling end as pattern,
                case when number <> '' then cast(case {" ".join(sizes)} end as {AMOUNT_TYPE}) end as size
            from ({numbered}) as numbered
        """

    def _parts_with(self, mark: str) -> str:
        return literals(number for number, its_mark in enumerate(self.marks) if its_mark == mark)

    def _as_written(self) -> str:
        if not self._spellings:
            return self.name
        by_point, by_comma = f"{self._spellings}.by_point", f"{self._spellings}.by_comma"
        points, commas = map(self._parts_with, MARKS)
        return (
            f"coalesce({self.name}, case when part in {commas} then {by_comma} "
            f"when part in {points} or {by_point} = {by_comma} then {by_point} end)"
        )

    def _fault(self, part: int, spelling: str) -> Fault:
        readings, text, mark = read_amount(spelling).readings, shown(spelling.removeprefix(TYPED)), self.marks[part]
        if not readings:
            return f"{text} is not an amount", "Write a number such as 1234.50."
        if not mark and len(set(readings.values())) > 1:
            return f"{text} could be {read_amount(spelling).both_ways}", self._table.parts[part].ask_for_decimal_mark()
        value = readings.get(mark or ".")
        if value is None:
            is_certain = self._table.parts[part].habits.amounts[self.name].is_certain
            why = "tieout.toml says that the column has" if is_certain else "the column otherwise has"
            found = f"{text} needs a decimal {MARK_NAMES[min(readings)]}, but {why} a {MARK_NAMES[mark or '.']}"
            return found, "Write all amounts one way."
        if value.copy_abs() >= LIMIT:
            return f"{text} has more than 14 digits before its decimals", "Check that this column holds amounts."
        return f"{text} has more than four decimals", "Round it in the file."

    def _minor_unit_fault(self, number: int, amount: Decimal, code: str | None) -> Fault:
        part, settings = self._table.parts[number], self._table.settings
        if code is None:
            usual = {self.currency_column: reporting_currency().code}
            advice = part.advice("defaults", settings.defaults | usual)
            return f"{figure(amount)} is in minor units, but has no currency", f"Give its code. {advice}"
        if code not in DECIMALS | settings.given_decimals:
            advice = part.advice("minor_units", settings.given_decimals | {code: 2})
            return f"the decimals of {shown(code)} are not known", f"Say how many it has. {advice}"
        return f"{figure(amount)} in {shown(code)} is not whole minor units", "Correct it, or remove minor_units."

    def _check_symbols(self) -> None:
        currency = self.currency_column
        pairs = self._engine.rows(f"select distinct symbol, {currency} from {self._rows} where symbol is not null")
        clashes = [
            f"(symbol = {literal(symbol)} and {currency} = {literal(code)})"
            for symbol, code in pairs
            if code and code not in SYMBOLS[symbol]
        ]
        if clashes:
            self._table.refuse(
                f"{self._rows} where {' or '.join(clashes)}",
                f"spelling, {currency}",
                self.name,
                lambda text, code: (f"{shown(text)} contradicts the currency {shown(code)}", "Correct one of them."),
            )

    def _check_assumed_points(self) -> None:
        with_comma = next((part for part in self._table.parts if part.reading.decimal_mark == ","), None)
        if not with_comma:
            return
        for part in self._assumed_points:
            example = shown(min(self._ambiguous[part.number]))
            found = f"{example} could be in thousands, as {with_comma.reading.file} has a decimal comma"
            remedy = part.advice("decimal", ",")
            self._table.problems.add([Problem(part.reading.file, found, remedy)])

    def _check_total_rows(self) -> None:
        parts = [part for part in self._table.parts if part.total_rows and self.name in part.header.positions]
        if not parts:
            return
        sums: dict[int, dict[str, Decimal]] = defaultdict(dict)
        query = f"select part, {self.currency_column}, coalesce(sum({self._as_written()}), 0) from {self._rows}"
        for number, currency, amount in self._engine.rows(f"{query} group by 1, 2"):
            sums[number][currency] = amount
        for part in parts:
            for line, cells in part.total_rows:
                self._check_total_row(part, line, cells, sums[part.number])

    def _check_total_row(self, part: Part, line: int, cells: list[str], sums: dict[str, Decimal]) -> None:
        """Check that a Total row is the sum of all rows, or of those in the currency that it names."""
        any_amount = next((cell for cell in cells if read_amount(cell).evidence), "")
        positions = part.header.positions
        in_place = [
            positions[column.name] for column in part.header.schema.of_type("amount") if column.name in positions
        ]
        # A total that stands under no column of amounts may be of any.
        text = cells[positions[self.name]] or ("" if any(cells[at] for at in in_place) else any_amount)
        if not text:
            return
        readings = read_amount(text if type(text) is str else TYPED + text).readings
        marks = self.marks[part.number] or MARKS
        stated = {to_cents(readings[mark]) for mark in marks if abs(readings.get(mark, LIMIT)) < LIMIT}
        expected = [total(sums.values()), *(sums[cell.upper()] for cell in cells if cell.upper() in sums)]
        if not stated & set(map(to_cents, expected)):
            found = f"the Total row says {shown(text)}, but the rows add up to {figure(expected[-1])}"
            where, column = Location(part.reading.file, line), part.header.name_of(self.name)
            self._table.problems.add([Problem.at(where, found, "Look for missing or filtered rows.", column)])
