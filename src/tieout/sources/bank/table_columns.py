"""What each column of a bank's table holds. The settings or its header say so, or else its content must prove it."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from itertools import combinations, islice, permutations

from tieout.currencies import CURRENCIES
from tieout.errors import shown
from tieout.model.statements import StatementLine
from tieout.money import ZERO
from tieout.reading.dates import best_orders
from tieout.reading.part import HEAD_ROWS
from tieout.reading.serial_dates import serial_spelt_out
from tieout.settings import nearest, setting_advice
from tieout.sources.bank import table_words as words
from tieout.sources.bank.table_balances import share_that_follows, signed_by_balance
from tieout.sources.bank.table_cells import (
    NO_FIGURE,
    dates_in,
    decimal_mark_in,
    figure_in,
    is_figure,
    side_of,
    without_unit,
)
from tieout.sources.bank.table_file import MONEY, WORDS, InDoubtError, Option, Table
from tieout.sources.bank.table_header import columns_of, is_named_in, named_roles
from tieout.sources.bank.table_words import plain

_SETTABLE = [*(role for role in words.ENGLISH if role != "some_account"), "fee", "description"]
_SEVERAL_COLUMNS = (*WORDS, "amount", "some_account")
_MOST_STATUSES, _MOST_COLUMNS_OF_NUMBERS = 12, 12

_Form = dict[str, int]
"""Where a line's amount stands: as `amount`, or as `debit` and `credit`. It may say where the `balance` is too."""


def find_columns(table: Table) -> None:
    """Give the table its roles."""
    given, names = table.settings.columns, table.header.names
    named = named_roles(names, given)
    for role, name in given.items():
        if role not in _SETTABLE:
            raise table.error(table.header.line, f"a bank's table has no {shown(role)}", nearest(role, _SETTABLE))
        if name and role.replace("description", "text") not in named:
            found = (
                f"no column {shown(name)} among {', '.join(shown(name) for name in names[:12] if name) or len(names)}"
            )
            raise table.error(table.header.line, found, "Correct `columns` in tieout.toml.")
    if "date" in named and "date" not in given and table.header.rows:  # A column of dates may be unused.
        columns = columns_of(table.header.rows, len(names))
        named["date"] = [at for at in named["date"] if any(columns[at])]
    table.roles = {role: found if role in _SEVERAL_COLUMNS else found[:1] for role, found in named.items() if found}
    _Finder(table, {position for found in named.values() for position in found}).find()


class _Finder:
    def __init__(self, table: Table, named: set[int]) -> None:
        self._table, self._roles, self._given, self._named = table, table.roles, table.settings.columns, named
        self._names = [plain(name) for name in table.header.names]
        self._line = table.header.line if any(self._names) else table.header.line + 1

    def find(self) -> None:
        table = self._table
        if "date" not in self._roles:
            self._roles["date"] = [self._find_date()]
        below = [cells for line, cells in table.rows() if line > table.header.line]
        dated = [cells for cells in below if table.is_dated(cells)]
        self._columns = columns_of(dated, len(self._names))
        self._values = [set(column) - {""} for column in self._columns]
        self._find_money()
        self._add("fee", [at for at in self._spare() if words.OF_A_FEE.search(self._names[at]) and self._is_number(at)])
        self._add("status", [at for at in self._spare("type") if self._is_status(at)][:1])
        self._add("side", [at for at in self._spare("type") if self._is_side(at)][:1])
        self._find_currency()
        # Under a usual header, other columns are remarks. They are left, since a line's id goes by its words.
        money = [table.header.names[at] for role in MONEY for at in self._roles.get(role, ())]
        is_usual = self._given or any(
            is_named_in(language, name, *MONEY) for name in money for language in (words.ENGLISH, words.CONTINENTAL)
        )
        if not (is_usual and self._roles.keys() & set(WORDS)):
            self._add("words", [at for at in self._spare() if self._is_words(at)])

    def _add(self, role: str, positions: list[int]) -> None:
        if positions and role not in self._roles and role not in self._given:
            self._roles[role] = positions

    def _spare(self, *or_of_roles: str) -> list[int]:
        taken = self._named.union(*self._roles.values()).difference(
            *(self._roles.get(role, ()) for role in or_of_roles)
        )
        return [at for at, values in enumerate(self._values) if values and at not in taken]

    def _option(self, form: _Form) -> Option:
        columns = {role: self._table.name_at(at) for role, at in form.items()}
        meanings = {"debit": "money out", "credit": "money in"}
        said = [f"column {name!r} is {meanings.get(role, f'the {role}')}" for role, name in columns.items()]
        return Option(" and ".join(said), {"columns": columns})

    def _find_date(self) -> int:
        """Of several columns of dates that differ, the booking day is the only one that the rows are in order of."""
        table = self._table
        columns = columns_of(table.header.rows, len(self._names))
        dates = {at: _rough_days(columns[at]) for at, kind in enumerate(table.header.cells) if kind == "date"}
        if not dates:
            advice = setting_advice(table.file.section(), "columns", self._given | {"date": "its name or position"})
            raise table.error(self._line, "no column holds dates", advice)
        if all(days == dates[min(dates)] for days in dates.values()):
            return min(dates)
        in_order = [at for at, days in dates.items() if sorted(days) in (days, days[::-1])]
        options = [self._option({"date": at}) for at in dates]
        if len(in_order) == 1:
            table.proved.append(self._option({"date": in_order[0]}).keys)
            return in_order[0]
        chosen = table.choose(table.problem(self._line, "several columns could be the day of booking"), options)
        return next(at for at in dates if table.name_at(at) == chosen["columns"]["date"])

    def _find_money(self) -> None:
        """Take the only form that a balance follows, or failing that the only form."""
        table, roles = self._table, self._roles
        numbers = [at for at in self._spare(*MONEY) if self._is_number(at)][:_MOST_COLUMNS_OF_NUMBERS]
        figures = {at: _rough_figures(self._columns[at]) for at in [*numbers, *roles.get("balance", ())]}
        forms = self._named_forms(numbers) or self._unnamed_forms(numbers, figures)
        if not forms:
            advice = setting_advice(table.file.section(), "columns", self._given | {"amount": "its name or position"})
            raise table.error(self._line, "no column holds amounts", advice)
        balances = roles.get("balance") or ([] if "balance" in self._given else numbers)
        pairs = [form | {"balance": at} for form in forms for at in balances if at not in form.values()]
        if len(forms) > 1 or "balance" not in roles:
            days = _rough_days([serial_spelt_out(cell) for cell in self._columns[roles["date"][0]][:HEAD_ROWS]])
            forms = _proved([form for form in pairs if set(form.values()) <= figures.keys()], days, figures) or forms
        for role in MONEY:
            roles.pop(role, None)
        currencies = {without_unit(table.header.names[at])[1] for form in forms for at in form.values()}
        amounts = sorted({at for form in forms for at in form.values()})
        if len(currencies - {""}) == len(amounts) > 1 and self._exclude_each_other(amounts):
            roles["amount"] = amounts  # A column for each currency.
        elif len(forms) == 1:
            roles |= {role: [at] for role, at in forms[0].items()}
        else:
            found = (
                "several columns could be the amount" if "amount" in forms[0] else "nothing shows which is money out"
            )
            raise InDoubtError(table.problem(self._line, found), [self._option(form) for form in forms])

    def _named_forms(self, numbers: list[int]) -> list[_Form]:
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
        rivals += [
            at
            for at in numbers
            if words.OF_AN_AMOUNT.search(self._names[at])
            and not (words.FOREIGN.search(self._names[at]) or words.OF_A_FEE.search(self._names[at]))
            and all(self._columns[at])
            and self._columns[at] != self._columns[first]
        ]
        return [{"amount": at} for at in dict.fromkeys(rivals)]

    def _unnamed_forms(self, numbers: list[int], figures: dict[int, list[Decimal | None]]) -> list[_Form]:
        """Whole numbers with no sign are those of cheques or accounts, unless there are no others."""
        numbers = [at for at in numbers if not words.OF_A_FEE.search(self._names[at])]
        numbers = [at for at in numbers if not all(map(str.isalnum, filter(is_figure, self._values[at])))] or numbers
        numbers = [at for at in numbers if not words.FOREIGN.search(self._names[at])] or numbers
        numbers = [at for at in numbers if not any(figures[at] == figures[left] for left in numbers if left < at)]
        pairs = [pair for pair in combinations(numbers, 2) if self._exclude_each_other(pair)]
        forms: list[_Form] = [{"amount": at} for at in numbers if not any(at in pair for pair in pairs)]
        for pair in pairs:
            sides = [{"debit": debit, "credit": credit} for debit, credit in permutations(pair)]
            said = [form for form in sides if any(self._roles.get(role) == [at] for role, at in form.items())]
            with_minus = [form for form in sides if all((amount or 0) <= 0 for amount in figures[form["debit"]])]
            forms += said or with_minus or sides
        return forms

    def _exclude_each_other(self, positions: Sequence[int]) -> bool:
        """Whether no row has anything but 0 in two of the columns, and most have something."""
        rows = zip(*(self._columns[at] for at in positions), strict=True)
        counts = [sum(map(_is_filled, cells)) for cells in rows]
        return max(counts, default=0) == 1 and 2 * sum(counts) > len(counts)

    def _find_currency(self) -> None:
        """A column of codes is the account's currency if it has only one. Others may be those of purchases abroad."""
        table = self._table
        codes = [at for at in self._spare() if not words.FOREIGN.search(self._names[at]) and self._is_currency(at)]
        in_header = any(without_unit(table.header.names[at])[1] for role in MONEY for at in self._roles.get(role, ()))
        if not codes or "currency" in self._roles or "currency" in self._given or in_header:
            return
        constant = [at for at in codes if len(set(map(plain, self._columns[at]))) == 1]
        if len({plain(self._columns[at][0]) for at in constant}) != 1:
            options = [self._option({"currency": at}) for at in codes]
            options.append(Option(f"all amounts are in {table.usual_currency}", {"columns": {"currency": ""}}))
            listed = ", ".join(sorted(set[str]().union(*(self._values[at] for at in codes))))
            raise InDoubtError(table.problem(self._line, f"its rows name currencies ({listed})"), options)
        self._roles["currency"] = constant[:1]

    def _most(self, position: int, test: Callable[[str], object], share: float = 0.75) -> bool:
        filled = (cell for cell in self._columns[position] if cell not in NO_FIGURE)
        sample = list(islice(filled, HEAD_ROWS))
        return sum(map(bool, map(test, sample))) >= share * len(sample) > 0

    def _is_number(self, position: int) -> bool:
        """Half will do, so that a spoilt cell is refused and does not hide its column."""
        return self._most(position, lambda cell: is_figure(cell) and not dates_in(cell), share=0.5)

    def _is_currency(self, position: int) -> bool:
        return self._most(position, lambda cell: len(cell) < 6 and plain(cell).upper() in CURRENCIES)

    def _is_words(self, position: int) -> bool:
        has_letters = any(letter.isalpha() for value in self._values[position] for letter in value)
        return has_letters and not self._most(position, lambda cell: is_figure(cell) or dates_in(cell))

    def _is_status(self, position: int) -> bool:
        values = self._values[position]
        return len(values) <= _MOST_STATUSES and (
            any(words.UNBOOKED.fullmatch(plain(value)) for value in values)
            or self._most(position, lambda cell: words.BOOKED.fullmatch(plain(cell)))
        )

    def _is_side(self, position: int) -> bool:
        """Whether it holds marks such as D and C. One alone may mean anything, such as cleared or a kind of card."""
        values = self._values[position]
        if not all(map(side_of, values)):
            return False
        is_clear = position in self._roles.get("type", ()) and all(len(plain(value)) > 1 for value in values)
        if all(self._columns[position]):
            return is_clear or len(set(map(side_of, values))) == 2
        return {plain(value) for value in values} in ({"cr"}, {"dr"})


def _proved(forms: list[_Form], days: list[date], figures: dict[int, list[Decimal | None]]) -> list[_Form]:
    """The forms whose balances follow best as they are written, or failing that with other signs."""

    def lines_of(form: _Form) -> list[StatementLine]:
        if "amount" in form:
            amounts = [amount or ZERO for amount in figures[form["amount"]]]
        else:
            sides = zip(figures[form["debit"]], figures[form["credit"]], strict=True)
            amounts = [(credit or ZERO) - abs(debit or ZERO) for debit, credit in sides]
        rows = zip(days, amounts, figures[form["balance"]], strict=True)
        return [StatementLine("", day, amount, line, balance) for line, (day, amount, balance) in enumerate(rows)]

    tables = [lines_of(form) for form in forms]
    for with_signs in list, signed_by_balance:
        shares = [share_that_follows(with_signs(lines)) for lines in tables]
        if max(shares, default=0) > 0.5:
            return [form for form, share in zip(forms, shares, strict=True) if share == max(shares)]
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
