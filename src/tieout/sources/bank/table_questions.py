"""Read banks' tables, and put what is unclear as a question whose every answer has been tried.

A choice is made by reading the file under the very section that it offers, so what it shows is what pasting it gives.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from glob import escape
from itertools import islice
from typing import NamedTuple

from tieout.errors import Choice, InputError, PreviewRow, Problem, Problems
from tieout.money import as_written
from tieout.outputs.text import printable
from tieout.settings import as_toml, setting_advice
from tieout.sources.bank.statements import BankFile, joined
from tieout.sources.bank.table_causes import ALIKE_IN_ALL_FILES, Cause, Keys, Option, UnclearError
from tieout.sources.bank.table_file import Table, united
from tieout.sources.bank.table_header import names_date_and_amount
from tieout.sources.bank.tables import read_table, sorted_table

_MOST_CHOICES, _ROWS_SHOWN, _TEXT_SHOWN = 16, 3, 40

_Preview = dict[int, PreviewRow]


class _Answer(NamedTuple):
    option: Option
    causes: list[Problem]
    preview: _Preview


def read_tables(tables: Sequence[Table], problems: Problems) -> dict[Table, BankFile]:
    """Those that can be read. A shape is asked about once, and only what none of its files shows."""
    found, errors = {}, {}
    shapes: dict[str, _Shape] = defaultdict(_Shape)
    for table in _knowing_shared_shapes(tables):
        with problems.collecting():
            try:
                found[table] = shapes[repr(table.shape)].clear[table] = read_table(table)
            except UnclearError as unclear:
                errors[table] = unclear
    asked = []
    for table, error in errors.items():
        with problems.collecting():
            result = shapes[repr(table.shape)].read_or_ask(table, error)
            if isinstance(result, BankFile):
                found[table] = result
            elif (sections := [choice.section for choice in result.choices]) not in asked:
                asked.append(sections)
                problems.add([result])
    return found


def _knowing_shared_shapes(tables: Sequence[Table]) -> list[Table]:
    """Mark those whose shape has signs in the settings, and several accounts that they could be meant for."""
    accounts: dict[str, set[str]] = defaultdict(set)
    for table in tables:
        if any(section.positive or section.balance for section in table.sections) or table.may_have_anothers_signs:
            with suppress(UnclearError, InputError):  # It is said when the table is read.
                accounts[repr(table.shape)] |= set() if table.has_signs_by_name else {sorted_table(table)[0].account}
    return [replace(table, shares_its_shape=len(accounts[repr(table.shape)]) > 1) for table in tables]


class _Shape:
    """The files of one shape that need no answer. They answer for the others where they leave only one option."""

    def __init__(self) -> None:
        self.clear: dict[Table, BankFile] = {}
        self._is_ruled_out: dict[str, bool] = {}  # By option, so that daily files do not all read each other.

    def read_or_ask(self, table: Table, unclear: UnclearError) -> BankFile | Problem:
        options = unclear.options if unclear.cause in ALIKE_IN_ALL_FILES else ()
        left = [keys for _, keys in options if not self._rules_out(keys)]
        settled = table.with_answer(table.shape | left[0]) if len(left) == 1 else table
        if settled.settings == table.settings:  # Also where the file's own settings overrule the answer.
            return _question(table, unclear, self.clear)
        try:
            return read_table(settled)
        except UnclearError as further:
            return self.read_or_ask(settled, further)

    def _rules_out(self, keys: Keys) -> bool:
        if repr(keys) not in self._is_ruled_out:
            contradictions = (_contradicts(table, found, keys) for table, found in self.clear.items())
            self._is_ruled_out[repr(keys)] = any(contradictions)
        return self._is_ruled_out[repr(keys)]


def _contradicts(table: Table, found: BankFile, keys: Keys) -> bool:
    """Whether these settings would stop a table from being read, or change its days or amounts."""
    if "positive" in keys and found.reading.rows < 2:  # No balance follows in a single line.
        return False
    keys = {key: value for key, value in keys.items() if key not in ("balance", "for_account")}  # They go with signs.
    under_them = _read_under(table.shape | _by_name(table) | keys, table)
    return not under_them or _days_and_amounts(under_them) != _days_and_amounts(found)


def _question(table: Table, unclear: UnclearError, alike: dict[Table, BankFile]) -> Problem:
    """`alike` are the files of its shape that need no answer, which an answer must therefore leave as they are."""
    faults: list[InputError] = []
    selector = table.shape | (_by_name(table) if unclear.cause is Cause.UNLIKE_ITS_SHAPE else {})
    answers = list(islice(_answers(table, Option("", selector), unclear, faults), _MOST_CHOICES))
    if not answers:
        raise (
            faults[0] if faults else InputError(replace(unclear.problem, remedy="Correct its section in tieout.toml."))
        )
    shown, choices = _lines_to_show([answer.preview for answer in answers]), []
    for (meaning, keys), _, preview in answers:
        is_for_all = all(_leaves_alone(keys, other, found) for other, found in alike.items())
        settings = keys if is_for_all else table.shape | _by_name(table) | keys
        rows = tuple(preview.get(line, PreviewRow(line, "", "left out", "", "")) for line in shown)
        section = "\n".join(["[[bank_tables]]", *(f"{key} = {_as_pasted(value)}" for key, value in settings.items())])
        choices.append(Choice(meaning, rows, section, settings))
    causes = dict.fromkeys(cause.found for answer in answers for cause in answer.causes)
    remedy = "Add the section under the right reading to the end of tieout.toml."
    if not names_date_and_amount(table.named_roles):
        remedy += f" Or is the file not a bank's? {setting_advice(table.file.section(), 'ignore', True)}"
    return replace(unclear.problem, found=". Also, ".join(causes), remedy=remedy, choices=tuple(choices))


def _lines_to_show(previews: Sequence[_Preview]) -> list[int]:
    """One of each direction that the readings give, and then others on which they differ."""
    rows = {line: [preview.get(line) for preview in previews] for line in set[int]().union(*previews)}
    lines = sorted(rows, key=lambda line: (len(set(rows[line])) == 1, line))
    by_direction: dict[tuple[bool | None, ...], int] = {}
    for line in lines:
        by_direction.setdefault(tuple(row and row.money.endswith("out") for row in rows[line]), line)
    return sorted(islice(dict.fromkeys([*by_direction.values(), *lines]), _ROWS_SHOWN))


def _answers(table: Table, so_far: Option, unclear: UnclearError, faults: list[InputError]) -> Iterator[_Answer]:
    """The options under which the table can be read. One that leaves more unclear is tried with each of its own."""
    for meaning, keys in unclear.options:
        option = Option(", and ".join(filter(None, [so_far.meaning, meaning])), united(so_far.keys, keys))
        if option.keys == so_far.keys:  # It was tried, and a section that goes by the file's name overruled it.
            continue
        try:
            yield _Answer(option, [unclear.problem], _preview(read_table(table.with_answer(option.keys))))
        except UnclearError as further:
            if further.cause is Cause.UNLIKE_ITS_SHAPE:  # The file speaks against this answer, which must name it.
                further = UnclearError(unclear.cause, unclear.problem, [Option("", _by_name(table))])
            for answer in _answers(table, option, further, faults):
                yield answer._replace(causes=[unclear.problem, *answer.causes])
        except InputError as fault:
            faults.append(fault)


def _by_name(table: Table) -> Keys:
    return {"files": escape(table.file.name)}


def _leaves_alone(section: Keys, table: Table, found: BankFile) -> bool:
    under_it = _read_under(section, table)
    return under_it is not None and _preview(under_it) == _preview(found)


def _read_under(section: Keys, table: Table) -> BankFile | None:
    with suppress(UnclearError, InputError):
        return read_table(table.with_answer(section))
    return None


def _days_and_amounts(found: BankFile) -> set[tuple[int, date, Decimal]]:
    return {(line.line, line.day, line.amount) for statement in found.statements for line in statement.lines}


def _preview(found: BankFile) -> _Preview:
    rows = {}
    for statement in found.statements:
        for line in statement.lines:
            amount, code = as_written(abs(line.amount), statement.currency), statement.currency
            money = f"{amount:,f} {code} {'out' if line.amount < 0 else 'in'}"
            balance = "" if line.balance is None else f"balance {as_written(line.balance + 0, code):,f}"
            text = joined(line.party, line.text, line.remarks)[:_TEXT_SHOWN]
            rows[line.line] = PreviewRow(line.line, str(line.day), money, balance, text)
    return rows


def _as_pasted(value: object) -> str:
    """TOML that stays so on a terminal, which shows control characters by codes that TOML does not have."""
    return "".join(letter if printable(letter) == letter else f"\\u{ord(letter):04x}" for letter in as_toml(value))
