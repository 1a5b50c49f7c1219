"""The journal as a plain table, and as Xero and QuickBooks import it."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tieout.books.journal import Journal, JournalLine
from tieout.closing.build import Close
from tieout.closing.files import CATCH_UP_JOURNAL, JOURNAL
from tieout.engines.sql import Value
from tieout.errors import InputError, Problem, shown
from tieout.model.roles import given_names
from tieout.model.trial_balances import TrialBalance, comparable
from tieout.model.xero_taxes import built_in_tax_code
from tieout.money import ZERO, Currency
from tieout.outputs.csv import write_rows
from tieout.outputs.text import spelt
from tieout.settings import Chart, as_toml

JOURNAL_COLUMNS = ("date", "journal", "account", "description", "debit", "credit")

_XERO_COLUMNS = ("*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount")
_XERO_LINES = 299  # It takes 300 lines in a file, and the header may be one.
_QUICKBOOKS_COLUMNS = ("*JournalNo", "*JournalDate", "*AccountName", "Debits", "Credits", "Description")


class NumberedLine(NamedTuple):
    line: JournalLine
    number: str  # Of its journal.
    account: str
    code: str | None  # The firm's own, if the settings have one.


LinesByFile = Mapping[str, Sequence[NumberedLine]]


def lines_by_file(journal: Journal) -> dict[str, list[JournalLine]]:
    """The catch-up has a file only where it has lines. Those for a package are named after these."""
    return {JOURNAL: journal.lines} | ({CATCH_UP_JOURNAL: journal.catch_up} if journal.catch_up else {})


def write_journal(close: Close, folder: Path) -> None:
    for name, lines in lines_by_file(close.journal).items():
        write_rows(folder / name, JOURNAL_COLUMNS, journal_rows(close.journal, lines))


def journal_rows(journal: Journal, lines: Sequence[JournalLine]) -> Iterator[list[Value]]:
    for line in lines:
        yield [line.day, journal.number(line.journal, line.day), journal.account(line), line.description, *_sides(line)]


def write_quickbooks(close: Close, folder: Path) -> None:
    write_for_quickbooks(_numbered(close.journal), folder)


def write_xero(close: Close, folder: Path) -> None:
    trial_balances = close.sources.intake.trial_balances
    write_for_xero(_numbered(close.journal), close.journal.chart, close.currency, folder, trial_balances)


def write_for_quickbooks(by_file: LinesByFile, folder: Path) -> None:
    for name, lines in by_file.items():
        rows = ([number, line.day, account, *_sides(line), line.description] for line, number, account, _ in lines)
        write_rows(folder / f"{Path(name).stem}_quickbooks.csv", _QUICKBOOKS_COLUMNS, rows)


def write_for_xero(
    by_file: LinesByFile, chart: Chart, currency: Currency, folder: Path, trial_balances: Sequence[TrialBalance] = ()
) -> None:
    all_lines = [line for lines in by_file.values() for line in lines]
    _require_account_codes(all_lines, chart)
    _refuse_locked_accounts(all_lines, chart, trial_balances)
    no_tax = chart.no_tax_rate or built_in_tax_code(currency.code, ZERO)
    for name, lines in by_file.items():
        for count, rows in enumerate(_xero_files(lines, no_tax), 1):
            write_rows(folder / f"{Path(name).stem}_xero{f'_{count}' if count > 1 else ''}.csv", _XERO_COLUMNS, rows)


def _numbered(journal: Journal) -> LinesByFile:
    def numbered(line: JournalLine) -> NumberedLine:
        number = journal.number(line.journal, line.day)
        return NumberedLine(line, number, journal.account(line), journal.given_account(line))

    return {name: list(map(numbered, lines)) for name, lines in lines_by_file(journal).items()}


def _xero_files(all_lines: Sequence[NumberedLine], no_tax: str | None) -> list[list[list[Value]]]:
    """No journal is split between two files."""
    files: list[list[list[Value]]] = [[]]
    for _, lines in groupby(all_lines, key=lambda line: line.number):
        rows: list[list[Value]] = [
            [number, spelt(line.day), line.description, code, no_tax, line.debit] for line, number, _, code in lines
        ]
        if files[-1] and len(files[-1]) + len(rows) > _XERO_LINES:
            files.append([])
        files[-1] += rows
    return files


def _require_account_codes(lines: Sequence[NumberedLine], chart: Chart) -> None:
    lacking: dict[str, str | dict[str, str]] = {}
    clearing = dict(chart.clearing) if isinstance(chart.clearing, dict) else {}
    for line in (numbered.line for numbered in lines if numbered.code is None):
        if line.role.kept_by == "account":
            clearing[line.holder] = "its code"
            lacking[line.role.setting] = {name: str(code) for name, code in clearing.items()}
        else:
            lacking[line.role.setting] = "its code"
    if lacking:
        keys = "; ".join(f"{role} = {as_toml(value)}" for role, value in lacking.items())
        remedy = f"In tieout.toml, under [accounts], put each on a line, with its code from your chart in Xero: {keys}"
        names = ", ".join(dict.fromkeys(line.account for line in lines if line.code is None))
        raise InputError(Problem("--journal xero", f"needs a code for each account that it posts to: {names}", remedy))


def _refuse_locked_accounts(
    lines: Sequence[NumberedLine], chart: Chart, trial_balances: Sequence[TrialBalance]
) -> None:
    """Xero takes no manual journal to a bank account, or to its own receivables."""
    locked = {
        comparable(code): f"is that of `{role}` too"
        for role in ("bank", "receivables")
        for code in given_names(getattr(chart, role))
    }
    latest = max((trial_balance.day for trial_balance in trial_balances), default=None)
    for trial_balance in (one for one in trial_balances if one.day == latest):
        for account in trial_balance.lines:
            if account.is_bank or account.name.casefold() == "accounts receivable":
                found = f"is {'a bank account' if account.is_bank else 'its receivables'} in {trial_balance.file}"
                locked |= dict.fromkeys(set().union(*account.spellings()), f"{found}:{account.line}")
    posted_to = {(line.role.setting, code or account): None for line, _, account, code in lines}
    remedy = (
        "Xero takes no manual journal to a bank account or to its own receivables. Add an account of another type, "
        "such as a current asset, and give its code under [accounts]."
    )
    problems = [
        Problem("--journal xero", f"the code {shown(code)} of `{role}` {locked[comparable(code)]}", remedy)
        for role, code in posted_to
        if comparable(code) in locked
    ]
    if problems:
        raise InputError(*problems)


def _sides(line: JournalLine) -> tuple[Decimal | None, Decimal | None]:
    return (line.debit, None) if line.debit > 0 else (None, -line.debit)
