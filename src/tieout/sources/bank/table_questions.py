"""Read banks' tables, and put what is in doubt as a question whose every answer has been tried.

A choice is made by reading the file under the very section that it offers, so what it shows is what pasting it gives.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from glob import escape
from itertools import islice
from typing import NamedTuple

from tieout.errors import Choice, InputError, PreviewRow, Problem, Problems
from tieout.money import as_written
from tieout.outputs.text import printable
from tieout.settings import as_toml, setting_advice
from tieout.sources.bank.statements import BankFile, joined
from tieout.sources.bank.table_file import InDoubtError, Keys, Option, Table, united
from tieout.sources.bank.table_header import named_roles, names_date_and_amount
from tieout.sources.bank.tables import read_table

_MOST_CHOICES, _ROWS_SHOWN, _TEXT_SHOWN = 16, 3, 40

_Preview = dict[int, PreviewRow]


class _Answer(NamedTuple):
    option: Option
    causes: list[Problem]
    preview: _Preview


def read_tables(tables: Sequence[Table], problems: Problems) -> dict[Table, BankFile]:
    """Those that can be read. A shape is asked about once, and only what none of its files has proved."""
    found, doubtful = {}, []
    for table in tables:
        with problems.collecting():
            try:
                found[table] = read_table(table)
            except InDoubtError:
                doubtful.append(table)
    answered_once: list[list[Mapping[str, object]]] = []
    for table in doubtful:
        alike = [other for other in tables if other.shape == table.shape and other is not table]
        table.precedents = [keys for other in alike for keys in other.proved]
        with problems.collecting():
            try:
                found[table] = read_table(table.afresh())
            except InDoubtError as doubt:
                question = _question(table, doubt, {other: found[other] for other in alike if other in found})
                if (answers := [choice.settings for choice in question.choices]) not in answered_once:
                    answered_once.append(answers)
                    problems.add([question])
    return found


def _question(table: Table, doubt: InDoubtError, alike: dict[Table, BankFile]) -> Problem:
    """`alike` are the files of its shape that need no answer, which an answer must therefore leave as they are."""
    faults: list[InputError] = []
    selector = table.shape | (_by_name(table) if doubt.is_of_one_file else {})
    answers = list(islice(_answers(table, Option("", selector), doubt, faults), _MOST_CHOICES))
    if not answers:
        raise faults[0] if faults else InputError(replace(doubt.problem, remedy="Correct its section in tieout.toml."))
    lines = sorted({line for answer in answers for line in answer.preview})
    differing = (line for line in lines if len({answer.preview.get(line) for answer in answers}) > 1)
    shown = list(islice(differing, _ROWS_SHOWN)) or lines[:_ROWS_SHOWN]
    choices = []
    for (meaning, keys), _, preview in answers:
        is_for_all = all(_leaves_alone(keys, other, found) for other, found in alike.items())
        settings = keys if is_for_all else table.shape | _by_name(table) | keys
        rows = tuple(preview.get(line, PreviewRow(line, "", "left out", "", "")) for line in shown)
        section = "\n".join(["[[bank_tables]]", *(f"{key} = {_as_pasted(value)}" for key, value in settings.items())])
        choices.append(Choice(meaning, rows, section, settings))
    causes = dict.fromkeys(cause.found for answer in answers for cause in answer.causes)
    remedy = "Add the section under the right reading to the end of tieout.toml."
    if not names_date_and_amount(named_roles(table.header.names, table.settings.columns)):
        remedy += f" Or is the file not a bank's? {setting_advice(table.file.section(), 'ignore', True)}"
    return replace(doubt.problem, found=". Also, ".join(causes), remedy=remedy, choices=tuple(choices))


def _answers(table: Table, so_far: Option, doubt: InDoubtError, faults: list[InputError]) -> Iterator[_Answer]:
    """The options under which the table can be read. One that raises a further doubt is tried with each of its own."""
    for meaning, keys in doubt.options:
        option = Option(", and ".join(filter(None, [so_far.meaning, meaning])), united(so_far.keys, keys))
        if option.keys == so_far.keys:  # It was tried, and a section that goes by the file's name overruled it.
            continue
        try:
            yield _Answer(option, [doubt.problem], _preview(read_table(table.afresh(option.keys))))
        except InDoubtError as further:
            if further.is_of_one_file:  # The file speaks against this answer, which must then name it.
                further = InDoubtError(doubt.problem, [Option("", _by_name(table))])
            for answer in _answers(table, option, further, faults):
                yield answer._replace(causes=[doubt.problem, *answer.causes])
        except InputError as fault:
            faults.append(fault)


def _by_name(table: Table) -> Keys:
    return {"files": escape(table.file.name)}


def _leaves_alone(section: Keys, table: Table, found: BankFile) -> bool:
    try:
        return _preview(read_table(table.afresh(section))) == _preview(found)
    except (InDoubtError, InputError):
        return False


def _preview(found: BankFile) -> _Preview:
    rows = {}
    for statement in found.statements:
        for line in statement.lines:
            amount, code = as_written(abs(line.amount), statement.currency), statement.currency
            money = f"{amount:,f} {code} {'out' if line.amount < 0 else 'in'}"
            balance = "" if line.balance is None else f"balance {as_written(line.balance + 0, code):,f}"
            text = joined(line.party, line.text)[:_TEXT_SHOWN]
            rows[line.line] = PreviewRow(line.line, str(line.day), money, balance, text)
    return rows


def _as_pasted(value: object) -> str:
    """TOML that stays so on a terminal, which shows control characters by codes that TOML does not have."""
    return "".join(letter if printable(letter) == letter else f"\\u{ord(letter):04x}" for letter in as_toml(value))
