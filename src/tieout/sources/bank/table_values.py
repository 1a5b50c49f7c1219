"""The days, figures and statuses of a bank's table. A file writes each in one way, which is never guessed."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from tieout.currencies import DECIMALS
from tieout.errors import InputError, shown
from tieout.reading.amounts import MARK_NAMES, PAST_THE_LIMITS, to_four_places
from tieout.reading.dates import COMES_FIRST, best_orders, in_another_order
from tieout.reading.headers import Line, cell_at
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reading.workbook import Number
from tieout.sources.bank.table_causes import Cause, Option
from tieout.sources.bank.table_cells import DATE_IN_TEXT, dates_in, decimal_mark_in, figure_in, without_unit
from tieout.sources.bank.table_file import MONEY, Table
from tieout.sources.bank.table_header import is_named_in, named_roles
from tieout.sources.bank.table_words import BOOKED, CONTINENTAL, OTHER_LANGUAGES, UNBOOKED, plain


def read_days(table: Table, lines: Mapping[str, int], titles: Sequence[list[str]]) -> dict[str, date]:
    """What each spelling of a date means. `lines` says where it first stands."""
    in_titles = [found for cells in titles for cell in cells for found in DATE_IN_TEXT.findall(cell)]
    orders = _possible_orders(table, list(lines))
    orders = [order for order in orders if order in _possible_orders(table, [*lines, *in_titles])] or orders
    days, problems = {}, []
    for spelling, line in lines.items():
        by_order = dates_in(spelling)
        meanings = {by_order[order].date(): order for order in orders if order in by_order}
        if len(meanings) > 1:
            either = " or ".join(map(str, meanings))
            options = [Option(f"the {COMES_FIRST[order]} comes first", {"date_order": order}) for order in orders]
            raise table.unclear(Cause.DATE_ORDER, line, options, shown(spelling), either, role="date")
        if meanings:
            (days[spelling],) = meanings
        else:
            found = in_another_order(spelling, by_order, orders[0])
            problems.append(table.problem(line, found, "Write all dates one way.", "date"))
    if problems:
        raise InputError(*problems)
    table.reading.date_order = orders[0] if len(orders) == 1 else None
    return days


def _possible_orders(table: Table, spellings: Sequence[str]) -> list[str]:
    if table.settings.date_order:
        return [table.settings.date_order]
    readings = list(map(dates_in, spellings))
    orders, has_points = best_orders(readings), all("." in spelling[:3] for spelling in spellings)
    is_day_first = has_points or any(
        is_named_in(language, name, "date", *MONEY, "balance", "text")
        for name in table.header.names
        for language in (CONTINENTAL, OTHER_LANGUAGES)
        if plain(name) not in ("label", "communication", "data")
    )
    if "dmy" in orders and is_day_first:
        orders = [order for order in orders if order != "mdy"]
    if "ymd" in orders and len(orders) > 1:
        # With a year of two digits, 01/10/24 to 31/10/24 are one month, and not 2001 to 2031.
        years = {order: len({reading[order].year for reading in readings if order in reading}) for order in orders}
        orders = [order for order in orders if years[order] == min(years.values())]
        if len(orders) > 1 and has_points:
            orders = [order for order in orders if order != "ymd"]
    return orders


class Figures:
    """Reads figures with the one decimal mark that the settings or the table's cells give."""

    def __init__(self, table: Table, cells: Sequence[str]) -> None:
        self._table = table
        texts = [cell for cell in cells if not isinstance(cell, Number)]
        self._mark: str | None = table.settings.decimal or decimal_mark_in(texts)
        has_comma = any("," in text for text in texts)
        if not self._mark and not has_comma and (table.reading.separator == "," or table.reading.format == "parquet"):
            self._mark = "."
        names_currency = "currency" in table.roles or any(without_unit(name)[1] for name in table.header.names)
        if not self._mark and not names_currency and DECIMALS.get(table.usual_currency) == 0:  # 10,000 yen are not 10.
            self._mark = "." if has_comma else ","
        table.reading.decimal_mark = self._mark

    def read(self, cell: str, line: int, role: str) -> Decimal:
        """The figure as it is written, whatever mark stands beside it."""
        table, readings = self._table, figure_in(cell).readings
        if not readings:
            raise table.error(line, f"{shown(cell)} is not an amount", "Write a number such as 1234.50.", role)
        if not self._mark and len(set(readings.values())) > 1:
            values = (f"{value.normalize():f}" for value in readings.values())
            options = [Option(f"decimals follow a {name}", {"decimal": mark}) for mark, name in MARK_NAMES.items()]
            raise table.unclear(Cause.DECIMAL_MARK, line, options, shown(cell), *values, role=role)
        if (value := readings.get(self._mark or min(readings))) is None:
            found = f"{shown(cell)} does not have the decimal mark {shown(self._mark)} of the other amounts"
            raise table.error(line, found, "Write all amounts one way.", role)
        if (kept := to_four_places(value)) is None:
            found = f"{shown(cell)} {PAST_THE_LIMITS}"
            raise table.error(line, found, "Check that this column holds amounts.", role)
        return kept

    def balance(self, cell: str, line: int) -> Decimal:
        """A balance, which DR beside it makes negative."""
        amount, side = self.read(cell, line, "balance"), figure_in(cell).side
        return abs(amount) * side if side else amount


def unbooked_statuses(table: Table, rows: Sequence[Line]) -> set[str]:
    """The statuses of the rows that moved no money."""
    if "status" not in table.roles:
        return set()
    given = table.settings.statuses
    if strange := given.keys() - {"booked", "not booked"}:
        remedy = 'The keys of `statuses` are booked and "not booked".'
        raise table.error(table.header.line, f"a bank's table has no status {shown(min(strange))}", remedy)
    meanings = {plain(word): meaning for meaning, words in given.items() for word in words}

    def meaning_of(status: str) -> str | None:
        word = plain(status)
        usual = "not booked" if UNBOOKED.fullmatch(word) else "booked" if BOOKED.fullmatch(word) or not word else None
        return meanings.get(word, usual)

    dated = {table.cell(cells, "status"): line for line, cells in rows[::-1] if table.is_dated(cells)}
    if unknown := sorted(status for status in dated if not meaning_of(status)):
        options = []
        for left in dict.fromkeys([(), *((status,) for status in unknown[:4]), tuple(unknown)]):
            parts = {"booked": [status for status in unknown if status not in left], "not booked": list(left)}
            meaning = " and ".join(f"{' or '.join(map(shown, part))} is {key}" for key, part in parts.items() if part)
            keys = {key: [*given.get(key, ()), *part] for key, part in parts.items() if part}
            options.append(Option(meaning, {"statuses": keys}))
        raise table.unclear(Cause.STATUS, dated[unknown[0]], options, shown(unknown[0]), role="status")
    statuses = {table.cell(cells, "status") for _, cells in rows}
    return {status for status in statuses if meaning_of(status) == "not booked"}


def pending_lines(table: Table, rows: Sequence[Line]) -> set[int]:
    """The lines that lack the date which the settings say that a booked one has. With no such setting, ask."""
    name, header = table.settings.pending_without, table.header
    if name is None:
        counts = [sum(map(bool, map(dates_in, column))) for column in header.columns]
        columns = [at for at, count in enumerate(counts) if count and 2 * count >= len(header.rows)]
    else:
        columns = named_roles(header.names, {"pending": name}).get("pending", [])
        if name and not columns:
            raise table.error(header.top, f"no column {shown(name)}", "Correct `pending_without` in tieout.toml.")

    def may_be_pending(cells: list[str]) -> bool:
        """A status or a balance says whether a row is booked, and a paper statement gives a date once a day."""
        if table.is_dated(cells):
            return not (table.cell(cells, "status") or table.balance_of(cells))
        return "balance" not in table.roles and any(map(dates_in, cells))

    def lacks_date(cells: list[str], position: int) -> bool:
        return not dates_in(serial_spelt_out(cell_at(cells, position)))

    lacking = {at: [line for line, cells in rows if lacks_date(cells, at) and may_be_pending(cells)] for at in columns}
    lines = set[int]().union(*lacking.values())
    if lines and name is None:
        names = [table.name_at(at) for at in columns if lacking[at]]
        options = [
            Option(f"a row with no date in column {one!r} is pending", {"pending_without": one}) for one in names
        ]
        options.append(Option("all rows are booked", {"pending_without": ""}))
        raise table.unclear(Cause.LACKS_A_DATE, min(lines), options)
    return lines
