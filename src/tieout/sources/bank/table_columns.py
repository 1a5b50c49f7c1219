"""What each column of a bank's table holds. The settings or its header say so, or else its content must prove it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import combinations, islice, permutations

from tieout.currencies import CURRENCIES
from tieout.errors import InputError, shown
from tieout.model.statements import StatementLine
from tieout.money import ZERO
from tieout.reading.amounts import SYMBOLS
from tieout.reading.dates import best_orders
from tieout.reading.headers import cell_at
from tieout.reading.part import HEAD_ROWS
from tieout.settings import nearest, setting_advice
from tieout.sources.bank import table_words as words
from tieout.sources.bank.table_balances import PROVING_SHARE, AccountLines
from tieout.sources.bank.table_causes import Cause, Option
from tieout.sources.bank.table_cells import (
    NO_FIGURE,
    balance_label,
    dates_in,
    decimal_mark_in,
    figure_in,
    is_figure,
    side_of,
    without_unit,
)
from tieout.sources.bank.table_file import MONEY, WORDS, Table
from tieout.sources.bank.table_header import Roles, columns_of, is_named_in, positions_of
from tieout.sources.bank.table_words import plain

_SETTABLE = [*(role for role in words.ENGLISH if role != "some_account"), "fee", "description"]
_SEVERAL_COLUMNS = (*WORDS, "amount", "some_account")
_MOST_STATUSES, _MOST_COLUMNS_OF_NUMBERS = 12, 12

_Placing = dict[str, int]
"""Where some roles may stand, such as `amount`, or `debit` and `credit`, perhaps with the `balance` that they make."""


def with_columns(table: Table) -> Table:
    """The table with its roles."""
    given, names, named = table.settings.columns, table.header.names, dict(table.named_roles)
    for role, name in given.items():
        if role not in _SETTABLE:
            raise table.error(table.header.line, f"a bank's table has no {shown(role)}", nearest(role, _SETTABLE))
        if name and role.replace("description", "text") not in named:
            known = ", ".join(map(shown, filter(None, names[:12]))) or len(names)
            found = f"no column {shown(name)} among {known}"
            raise table.error(table.header.line, found, "Correct `columns` in tieout.toml.")
    if "date" in named and "date" not in given and table.header.rows:  # A column of dates may be unused.
        named["date"] = [at for at in named["date"] if any(table.header.columns[at])]
    roles = {role: found if role in _SEVERAL_COLUMNS else found[:1] for role, found in named.items() if found}
    roles["date"] = roles.get("date") or [_find_date(table)]
    taken = {position for found in named.values() for position in found}
    return replace(table, roles=_ColumnFinder(replace(table, roles=roles), taken).find())


def _find_date(table: Table) -> int:
    """Of several columns of dates that differ, the booking day is the only one that is called so, or is in order."""
    dates = {at: _rough_days(table.header.columns[at]) for at, kind in enumerate(table.header.kinds) if kind == "date"}
    if not dates:
        raise _no_column(table, "date")
    if all(days == dates[min(dates)] for days in dates.values()):
        return min(dates)
    called_so = [at for at in dates if words.OF_BOOKING.search(plain(table.header.names[at]))]
    in_order = [at for at, days in dates.items() if sorted(days) in (days, days[::-1])]
    for found in called_so, in_order:
        if len(found) == 1:
            return found[0]
    raise table.unclear(Cause.DATE_COLUMN, table.header.top, [_option(table, {"date": at}) for at in dates])


def _no_column(table: Table, role: str) -> InputError:
    advice = setting_advice(table.file.section(), "columns", table.settings.columns | {role: "its name or position"})
    return table.error(table.header.top, f"no column holds {role}s", advice)


def _option(table: Table, placing: _Placing) -> Option:
    columns = {role: table.name_at(at) for role, at in placing.items()}
    meanings = {"debit": "money out", "credit": "money in"}
    said = [f"column {name!r} is {meanings.get(role, f'the {role}')}" for role, name in columns.items()]
    return Option(" and ".join(said), {"columns": columns})


class _ColumnFinder:
    """Finds the other roles by the content of the rows that have a date."""

    def __init__(self, table: Table, named: set[int]) -> None:
        self._table, self._roles, self._given, self._named = table, dict(table.roles), table.settings.columns, named
        self._names = [plain(name) for name in table.header.names]
        self._dated = {line: cells for line, cells in table.body() if table.is_dated(cells)}
        self._columns = columns_of(list(self._dated.values()), len(self._names))
        self._values = [set(column) - {""} for column in self._columns]

    def find(self) -> Roles:
        table = self._table
        self._find_money()
        self._add("fee", [at for at in self._spare() if words.OF_A_FEE.search(self._names[at]) and self._is_number(at)])
        self._refuse_money_passed_over()
        self._add("status", [at for at in self._spare("type") if self._is_status(at)][:1])
        self._add("side", [at for at in self._spare("type") if self._is_side(at)][:1])
        self._find_currency()
        # Under a usual header, other columns are remarks. They are kept apart, since a line's id goes by its words.
        money = [table.header.names[at] for at in self._money()]
        is_usual = self._given.keys() & set(MONEY) or any(
            is_named_in(language, name, *MONEY) for name in money for language in (words.ENGLISH, words.CONTINENTAL)
        )
        if not (is_usual and self._roles.keys() & set(WORDS)):
            self._add("words", [at for at in self._spare() if self._is_words(at)])
        elif not all(table.cells(cells, "party", "payer", "payee", "text", "type") for cells in self._dated.values()):
            self._add("remarks", [at for at in self._spare() if self._is_words(at)])
        return self._roles

    def _add(self, role: str, positions: list[int]) -> None:
        if positions and role not in self._roles and role not in self._given:
            self._roles[role] = positions

    def _money(self) -> list[int]:
        return positions_of(self._roles, *MONEY)

    def _spare(self, *or_of_roles: str) -> list[int]:
        """The columns in use that have no role yet, or one of these."""
        taken = self._named.union(*self._roles.values())
        taken -= set(positions_of(self._roles, *or_of_roles))
        return [at for at, values in enumerate(self._values) if values and at not in taken]

    def _find_money(self) -> None:
        """Take the only placing that a balance follows, or failing that the only placing."""
        table, roles = self._table, self._roles
        numbers = [at for at in self._spare(*MONEY) if self._is_number(at)][:_MOST_COLUMNS_OF_NUMBERS]
        figures = {at: _rough_figures(self._columns[at]) for at in [*numbers, *roles.get("balance", ())]}
        placings = self._named_placings(numbers) or self._unnamed_placings(numbers, figures)
        if not placings:
            raise _no_column(table, "amount")
        distinct = [at for at in numbers if self._columns.index(self._columns[at]) == at]
        balances = roles.get("balance") or ([] if "balance" in self._given else distinct)
        pairs = [placing | {"balance": at} for placing in placings for at in balances if at not in placing.values()]
        if len(placings) > 1 or "balance" not in roles:
            days = _rough_days(list(map(table.date_of, islice(self._dated.values(), HEAD_ROWS))))
            placings = (
                _proved([placing for placing in pairs if set(placing.values()) <= figures.keys()], days, figures)
                or [placing for placing in placings if self._has_signs_as_marked(placing, figures)]
                or placings
            )
        for role in MONEY:
            roles.pop(role, None)
        currencies = {without_unit(table.header.names[at])[1] for placing in placings for at in placing.values()}
        amounts = sorted({at for placing in placings for at in placing.values()})
        if len(currencies - {""}) == len(amounts) > 1 and self._exclude_each_other(amounts):
            roles["amount"] = amounts  # A column for each currency.
        elif len(placings) == 1:
            roles |= {role: [at] for role, at in placings[0].items()}
        else:
            cause = Cause.AMOUNT_COLUMN if "amount" in placings[0] else Cause.DEBIT_COLUMN
            raise table.unclear(cause, table.header.top, [_option(table, placing) for placing in placings])

    def _named_placings(self, numbers: list[int]) -> list[_Placing]:
        """Those that headers or settings name. A full column with a name like the amount's is its rival."""
        roles, amounts = self._roles, self._roles.get("amount", [])
        if "amount" not in self._given and "debit" in roles and "credit" in roles:
            sides = {"debit": roles["debit"][0], "credit": roles["credit"][0]}
            rows = zip(*(self._columns[at] for at in sides.values()), strict=True)
            if not amounts or "debit" in self._given or all(map(any, rows)):
                return [sides]
        if not amounts or "amount" in self._given:
            return [{"amount": at} for at in amounts]
        first, name = amounts[0], plain(without_unit(self._table.header.names[amounts[0]])[0])
        rivals = [at for at in amounts if plain(without_unit(self._table.header.names[at])[0]) == name]
        if any(all(self._columns[at]) for at in rivals):  # One that is half empty is that of purchases abroad.
            rivals = [at for at in rivals if 2 * self._columns[at].count("") < len(self._dated)] or rivals
        rivals += [
            at
            for at in numbers
            if words.OF_AN_AMOUNT.search(self._names[at])
            and not (words.FOREIGN.search(self._names[at]) or words.OF_A_FEE.search(self._names[at]))
            and all(self._columns[at])
            and self._columns[at] != self._columns[first]
        ]
        return [{"amount": at} for at in dict.fromkeys(rivals)]

    def _unnamed_placings(self, numbers: list[int], figures: dict[int, list[Decimal | None]]) -> list[_Placing]:
        """Whole numbers with no sign are those of cheques or accounts, unless they fill gaps that no others fill."""
        is_no_amount = words.OF_A_FEE, words.OF_A_RATE
        numbers = [at for at in numbers if not any(name.search(self._names[at]) for name in is_no_amount)]
        whole = [at for at in numbers if all(map(str.isalnum, filter(is_figure, self._values[at])))]
        others = [at for at in numbers if at not in whole]
        alone = [at for at in others if not any(self._fills_gaps(other, [at]) for other in others)]
        numbers = [at for at in numbers if at in others or any(self._fills_gaps(at, [one]) for one in alone)] or numbers
        numbers = [at for at in numbers if not words.FOREIGN.search(self._names[at])] or numbers
        numbers = [at for at in numbers if not any(figures[at] == figures[left] for left in numbers if left < at)]
        pairs = [pair for pair in combinations(numbers, 2) if self._exclude_each_other(pair)]
        placings: list[_Placing] = [{"amount": at} for at in numbers if not any(at in pair for pair in pairs)]
        for pair in pairs:
            sides = [{"debit": debit, "credit": credit} for debit, credit in permutations(pair)]
            said = [placing for placing in sides if any(self._roles.get(role) == [at] for role, at in placing.items())]
            with_minus = [
                placing for placing in sides if all((amount or 0) <= 0 for amount in figures[placing["debit"]])
            ]
            placings += said or with_minus or sides
        return placings

    def _has_signs_as_marked(self, placing: _Placing, figures: dict[int, list[Decimal | None]]) -> bool:
        """Whether its amounts have both signs, and a column of marks such as D and C gives each row the same."""
        signs = [int(amount.compare(0)) if amount else 0 for amount in figures.get(placing.get("amount", -1), ())]
        marks = (list(map(side_of, self._columns[at][: len(signs)])) for at in self._spare("type", "side"))
        return set(signs) == {1, -1} and signs in marks

    def _exclude_each_other(self, positions: Sequence[int]) -> bool:
        """Whether no row has anything but 0 in two of the columns, and most have something."""
        rows = zip(*(self._columns[at] for at in positions), strict=True)
        counts = [sum(map(_is_filled, cells)) for cells in rows]
        return max(counts, default=0) == 1 and 2 * sum(counts) > len(counts)

    def _fills_gaps(self, position: int, others: Sequence[int]) -> bool:
        """Whether the column has figures, and only in rows where the others have nothing but 0."""
        return any(map(_is_filled, self._values[position])) and self._exclude_each_other([position, *others])

    def _refuse_money_passed_over(self) -> None:
        """A row with 0 for its amount may have its money in a column that has no role."""
        table, money = self._table, self._money()
        if not any(is_figure(cell) and not _is_filled(cell) for at in money for cell in self._values[at]):
            return
        for at in self._spare():
            if self._is_number(at) and not words.FOREIGN.search(self._names[at]) and self._fills_gaps(at, money):
                name = table.name_at(at)
                advice = setting_advice(table.file.section(), "columns", self._given | {"reference": name})
                remedy = f"If they are money, name the debit, credit and fee in `columns`. Are they not? {advice}"
                raise table.error(table.header.top, f"column {name!r} has figures just where the amount is 0", remedy)

    def _find_currency(self) -> None:
        """A column of codes is the account's currency if it has only one. Others may be those of purchases abroad."""
        table = self._table
        codes = [at for at in self._spare() if not words.FOREIGN.search(self._names[at]) and self._is_currency(at)]
        in_header = any(without_unit(table.header.names[at])[1] for at in self._money())
        if not codes or "currency" in self._roles or "currency" in self._given or in_header:
            return
        for at in codes:
            for line, cell in zip(self._dated, self._columns[at], strict=True):
                if cell not in NO_FIGURE and cell.upper() not in SYMBOLS:
                    advice = setting_advice(table.file.section(), "columns", self._given | {"currency": ""})
                    remedy = f"Write a code such as EUR. Or does the column hold something else? {advice}"
                    found = f"{shown(cell)} is not a currency"
                    raise InputError(replace(table.problem(line, found, remedy), column=str(table.name_at(at))))
        constant = [at for at in codes if len(set(map(str.upper, self._columns[at]))) == 1]
        if len({self._columns[at][0].upper() for at in constant}) != 1:
            options = [_option(table, {"currency": at}) for at in codes]
            options.append(Option(f"all amounts are in {table.usual_currency}", {"columns": {"currency": ""}}))
            listed = ", ".join(sorted(set[str]().union(*(self._values[at] for at in codes))))
            raise table.unclear(Cause.CURRENCY_COLUMN, table.header.top, options, listed)
        self._roles["currency"] = constant[:1]

    def _mostly(self, position: int, test: Callable[[str], object], share: float = 0.75) -> bool:
        filled = (cell for cell in self._columns[position] if cell not in NO_FIGURE)
        sample = list(islice(filled, HEAD_ROWS))
        return sum(map(bool, map(test, sample))) >= share * len(sample) > 0

    def _is_number(self, position: int) -> bool:
        """Half will do, so that a spoilt cell is refused and does not hide its column."""
        return self._mostly(position, lambda cell: is_figure(cell) and not dates_in(cell), share=0.5)

    def _is_currency(self, position: int) -> bool:
        """Half will do here too. A symbol of a letter or two, such as R or FT, is more often a kind of line."""

        def is_currency(cell: str) -> bool:
            is_symbol = cell in SYMBOLS and (len(cell) > 2 or not cell.isalpha())
            return is_symbol or (len(cell) < 6 and plain(cell).upper() in CURRENCIES)

        return self._mostly(position, is_currency, share=0.5)

    def _is_words(self, position: int) -> bool:
        has_letters = any(letter.isalpha() for value in self._values[position] for letter in value)
        return has_letters and not self._mostly(position, lambda cell: is_figure(cell) or dates_in(cell))

    def _is_status(self, position: int) -> bool:
        values = self._values[position]
        if len(values) > _MOST_STATUSES or any(map(dates_in, values)):
            return False
        return any(words.UNBOOKED.fullmatch(plain(value)) for value in values) or self._mostly(
            position, lambda cell: words.BOOKED.fullmatch(plain(cell))
        )

    def _is_side(self, position: int) -> bool:
        """Whether it holds marks such as D and C. One alone may mean anything, such as cleared or a kind of card."""
        values = self._values[position]
        if not all(map(side_of, values)):
            return False
        is_clear = position in self._roles.get("type", ()) and all(len(plain(value)) > 1 for value in values)
        unmarked = (cells for cells in self._dated.values() if not cell_at(cells, position))
        if all(any(map(balance_label, cells)) for cells in unmarked) and len(set(map(side_of, values))) == 2:
            return True
        if all(self._columns[position]):
            return is_clear
        return {plain(value) for value in values} in ({"cr"}, {"dr"})


def _proved(placings: list[_Placing], days: list[date], figures: dict[int, list[Decimal | None]]) -> list[_Placing]:
    """The placings whose balances follow best as they are written, or failing that with other signs."""

    def lines_of(placing: _Placing) -> AccountLines:
        if "amount" in placing:
            amounts = [amount or ZERO for amount in figures[placing["amount"]]]
        else:
            sides = zip(figures[placing["debit"]], figures[placing["credit"]], strict=True)
            amounts = [(credit or ZERO) - abs(debit or ZERO) for debit, credit in sides]
        rows = zip(days, amounts, figures[placing["balance"]], strict=True)
        return AccountLines(
            [StatementLine("", day, amount, at, balance) for at, (day, amount, balance) in enumerate(rows)]
        )

    as_written = list(map(lines_of, placings))
    for accounts in as_written, map(AccountLines.signed_by_balance, as_written):
        shares = [account.share_that_follows for account in accounts]
        if max(shares, default=0) > PROVING_SHARE:
            return [placing for placing, share in zip(placings, shares, strict=True) if share == max(shares)]
    return []


def _is_filled(cell: str) -> bool:
    return cell not in NO_FIGURE and ZERO not in figure_in(cell).readings.values()


def _rough_figures(column: list[str]) -> list[Decimal | None]:
    """The first figures, well enough to see whether a balance follows."""
    mark = decimal_mark_in(column[:HEAD_ROWS]) or "."
    figures = map(figure_in, column[:HEAD_ROWS])
    return [figure.readings[mark] * (figure.side or 1) if mark in figure.readings else None for figure in figures]


def _rough_days(column: list[str]) -> list[date]:
    """The days, well enough to see their order: in the reading that brings them closest together."""
    readings = list(map(dates_in, column))
    by_order = [
        [reading[order].date() if order in reading else date.max for reading in readings]
        for order in best_orders(readings)
    ]
    return min(by_order, key=lambda days: max(days, default=date.min) - min(days, default=date.min))
