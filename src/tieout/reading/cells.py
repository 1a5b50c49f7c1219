"""SQL that makes typed columns of text cells.

Beside a column `name` it may give `name_text`, an amount that is not in the file's usual form; `name_clock`, what
follows the day in a date; and `name_is_default`.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tieout.currencies import CURRENCIES
from tieout.engines import Engine
from tieout.engines.sql import literal, lookup
from tieout.outputs.csv import restored
from tieout.reading.amounts import SYMBOLS, currency_of
from tieout.reading.dates import CLOCK
from tieout.reading.habits import AmountHabit, Habits
from tieout.reading.headers import Header
from tieout.reading.schema import Column
from tieout.settings import TableSettings

AMOUNT_TYPE = "decimal(18, 4)"
Padding = Callable[[int], str]
"""What may stand around the cells at a position."""
_WORD_BREAK = "[ _\u00a0-]+"


def declare_words(engine: Engine, statuses: Iterable[str]) -> None:
    """Make the types `status_word` and `currency_word`, which a column has when all its words are familiar."""
    engine.declare_words("status_word", statuses)
    engine.declare_words("currency_word", CURRENCIES)


def status_word(text: str) -> str:
    return re.sub(_WORD_BREAK, "_", text.strip().lower())


def status_meanings(settings: TableSettings) -> dict[str, str]:
    """Our word for each status that a file may call something else."""
    given = {status_word(word): ours for ours, words in settings.statuses.items() for word in words}
    return {"canceled": "cancelled"} | given


def sql_type(column: Column) -> str:
    return {"status": "status_word", "currency": "currency_word", "amount": AMOUNT_TYPE}.get(column.type, "varchar")


def parquet_text(cell: str, *, is_fractional: bool, is_utc: bool) -> str:
    """SQL for a Parquet cell as text. A whole number that was stored as a float or a decimal has no fraction."""
    text = f"cast({cell} as varchar)" + (" || '+00'" if is_utc else "")
    return f"nullif(nullif(regexp_replace({text}, '[.]0+$', ''), 'nan'), 'NaN')" if is_fractional else text


@dataclass(frozen=True)
class CellTypes:
    header: Header
    habits: Habits
    settings: TableSettings
    keeps_clock: bool

    @property
    def present(self) -> list[Column]:
        """The columns that the file or the settings give."""
        given = self.header.positions.keys() | self.settings.defaults
        return [column for column in self.header.schema.columns if column.name in given]

    @property
    def may_be_compact(self) -> bool:
        """An export's statuses are words of its own."""
        return bool(self.header.schema.statuses) or all(column.type != "status" for column in self.present)

    def query(self, cells: str, padding: Padding, carried: str, *, is_compact: bool = False) -> str:
        """Type the text columns c0, c1... of `cells`, which may have that `padding`. `carried` columns pass through.

        A compact query is faster, and fails on an unfamiliar status or currency.
        """
        # In steps, so that each cell is trimmed once and matched once.
        texts, numbers, tests, typed = [carried], ["*"], ["*"], [carried]
        for column in self.present:
            name, position = column.name, self.header.positions.get(column.name)
            text = "cast(null as varchar)" if position is None else _trimmed(f"c{position}", padding(position))
            if column.type in ("id", "text") and self.header.is_own_output:
                text = restored(text)
            if column.blank:
                text = f"nullif({text}, {literal(column.blank)})"
            if name in self.settings.defaults:
                texts.append(f"{text} is null as {name}_is_default")
                typed.append(f"{name}_is_default")
                text = f"coalesce({text}, {literal(self.settings.defaults[name])})"
            texts.append(f"{text} as {name}_cell")
            if column.type == "amount":
                numbers.append(f"{self._without_frame(column)} as {name}_number")
                tests.append(f"{_is_usual(f'{name}_number', self.habits.amounts[name])} as {name}_is_usual")
            elif column.type == "date":
                tests.append(f"{_without_clock(f'{name}_cell')} as {name}_day")
            typed.append(self._typed(column, is_compact))
        for step in texts, numbers, tests:
            cells = f"(select {', '.join(step)} from {cells}) as cells"
        return f"select {', '.join(typed)} from {cells}"

    def all_columns(self) -> str:
        """A select list over the typed cells that is the same for every part of a table: what one lacks is null."""
        selected: list[str] = []
        for column in self.header.schema.columns:
            types = {column.name: sql_type(column)}
            if column.type == "amount":
                types[f"{column.name}_text"] = "varchar"
            if column.type == "date" and self.keeps_clock:
                types[f"{column.name}_clock"] = "varchar"
            if column in self.present:
                selected += types
            else:
                selected += [f"cast(null as {type_}) as {name}" for name, type_ in types.items()]
        return ", ".join([*selected, *(f"{name}_is_default" for name in self.settings.defaults if name in selected)])

    def _typed(self, column: Column, is_compact: bool) -> str:
        name = column.name
        match column.type:
            case "amount":
                number = _usual_number(f"{name}_number", self.habits.amounts[name])
                return (
                    f"case when {name}_is_usual then {number} end as {name}, "
                    f"case when not {name}_is_usual then {name}_cell end as {name}_text"
                )
            case "date" if self.keeps_clock:
                return f"{name}_day as {name}, substr({name}_cell, length({name}_day) + 1) as {name}_clock"
            case "date":
                return f"{name}_day as {name}"
            case "status" | "currency" | "flag":
                return f"{self._word(column, sql_type(column) if is_compact else 'varchar')} as {name}"
        return f"{name}_cell as {name}"

    def _without_frame(self, column: Column) -> str:
        """SQL for an amount without a frame that the first rows show, where its symbol raises no question."""
        cell, cases = f"{column.name}_cell", []
        for frame in self.habits.frames[column.name]:
            conditions = [f"starts_with({cell}, {literal(frame.before)})", f"ends_with({cell}, {literal(frame.after)})"]
            conditions.append(self._raises_no_question(frame.symbol, column.currency))
            number = f"substr({cell}, {len(frame.before) + 1}, length({cell}) - {len(frame.before + frame.after)})"
            sign = "'-' || " if frame.is_negative else ""
            cases.append(f"when {' and '.join(conditions)} then {sign}{number}")
        return f"case {' '.join(cases)} else {cell} end" if cases else cell

    def _raises_no_question(self, symbol: str, currency_column: str) -> str:
        """SQL for whether a symbol neither contradicts the row's currency, nor gives it one."""
        if not symbol:
            return "true"
        if self.settings.has_minor_units:
            return "false"
        if currency_column not in [column.name for column in self.present]:
            return literal(currency_of(symbol) is None)
        words = [*self.habits.common_words[currency_column], self.settings.defaults.get(currency_column, "")]
        agreeing = [f"{currency_column}_cell = {literal(word)}" for word in words if word.upper() in SYMBOLS[symbol]]
        return f"({' or '.join(agreeing) or 'false'})"

    def _word(self, column: Column, word_type: str) -> str:
        """SQL for our word. Those of the first rows are translated here, so that few rows need the slow expression."""
        cell, common = f"{column.name}_cell", self.habits.common_words[column.name]
        if column.type == "status":
            meanings = status_meanings(self.settings)
            plain = f"regexp_replace(lower({cell}), {literal(_WORD_BREAK)}, '_', 'g')"
            any_word = lookup(plain, meanings, plain)
            known = {word: meanings.get(status_word(word), status_word(word)) for word in common}
        elif column.type == "currency":
            any_word, known = f"upper({cell})", {word: word.upper() for word in common}
        else:
            any_word, known = f"lower({cell})", {word: word.lower() for word in common}
        cases = [f"when {literal(word)} then cast({literal(ours)} as {word_type})" for word, ours in known.items()]
        otherwise = f"cast({any_word} as {word_type})"
        return f"case {cell} {' '.join(cases)} else {otherwise} end" if cases else otherwise


def _trimmed(cell: str, padding: str) -> str:
    """SQL for a cell without its padding, and null when it is blank."""
    if not padding:
        return cell
    trimmed = f"nullif(trim({cell}{'' if padding == ' ' else ', ' + literal(padding)}), '')"
    # Trimming is slow. No padding, and no blank, starts with a visible ASCII character.
    starts_clean = f"{cell} >= '!'" + ("" if padding.isascii() else f" and {cell} < '~'")
    ends_clean = " and ".join(f"not ends_with({cell}, {literal(character)})" for character in padding)
    return f"case when {starts_clean} and {ends_clean} then {cell} else {trimmed} end"


def _without_clock(cell: str) -> str:
    """Matching the usual form takes far less time than replacing any."""
    is_usual = f"regexp_matches({cell}, '^[0-9-]{{10}}[ T](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z?$')"
    return f"case when {is_usual} then left({cell}, 10) else regexp_replace({cell}, {literal(CLOCK)}, '') end"


def _is_usual(cell: str, habit: AmountHabit) -> str:
    digits = "[0-9]{1,14}"
    if habit.grouping:
        digits = f"(?:{digits}|[1-9][0-9]{{0,2}}(?:[{habit.grouping}][0-9]{{3}}){{1,3}})"
    fraction = f"(?:[{habit.decimal_mark}][0-9]{{1,4}})?" if habit.decimal_mark else ""
    return f"regexp_matches({cell}, '^-?{digits}{fraction}$')"


def _usual_number(cell: str, habit: AmountHabit) -> str:
    number = f"replace({cell}, '{habit.grouping}', '')" if habit.grouping else cell
    number = f"replace({number}, ',', '.')" if habit.decimal_mark == "," else number
    return f"cast({number} as {AMOUNT_TYPE})"
