"""What each download was taken for, what the reader asks about it, and which days the downloads cover."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from glob import escape
from pathlib import Path
from typing import Any

from msgspec import structs

from tieout.books.accounts import read_accounts
from tieout.closing.build import read_for_close
from tieout.closing.checking import bank_files
from tieout.closing.prior.predecessors import find_predecessors
from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem
from tieout.model.period import Period, Span
from tieout.model.statements import Statement
from tieout.model.trial_balances import LedgerLine
from tieout.money import amount_in, reporting_in
from tieout.outputs.model import counted
from tieout.reading.part import Reading
from tieout.review.coverage import Coverage, coverage_of
from tieout.review.periods import next_to_sign
from tieout.settings import SourceSettings, advice_in, source_section
from tieout.sources.company import company_currency
from tieout.sources.downloads import find_downloads
from tieout.workspace import Workspace

_ALL_DAYS = Period(date(1900, 1, 1), date(2999, 12, 31))
_MOST_READINGS = 5  # A file's fault may hide another's.


@dataclass
class Download:
    name: str
    taken_for: str = ""  # Empty for one that was not read.
    details: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    may_be_named: bool = False  # It is a statement that does not say which account it is of.


@dataclass
class Survey:
    downloads: dict[str, Download]
    problems: list[Problem] = field(default_factory=list)  # Those of no one download.
    accounts: Sequence[Coverage] = ()
    ledger_lines: Sequence[LedgerLine] = ()  # Of the latest trial balance.
    warnings: Sequence[str] = ()
    days: Span | None = None  # From the first on which money moved in the books, to the last.

    def currency_of(self, account: str) -> str | None:
        """None unless it has just one."""
        codes = [known.currency for known in self.accounts if known.account == account]
        return codes[0] if len(codes) == 1 else None

    @property
    def all_problems(self) -> list[Problem]:
        return [*(problem for download in self.downloads.values() for problem in download.problems), *self.problems]


def survey_downloads(root: Path) -> Survey:
    """Read them as the next close would. Those with a problem are left out, so that the others can still be shown."""
    space = Workspace.at(root)
    found = find_downloads(space.sources_dir, space.settings.sources)
    latest_first = sorted(found.files, key=lambda file: -(space.sources_dir / file.name).lstat().st_mtime // 60)
    downloads = {file.name: Download(file.name) for file in latest_first}
    passed_over = {name: why for name, why in found.passed_over.items() if "/." not in f"/{name}"}
    downloads |= {name: Download(name, "", [f"Passed over: {why}"]) for name, why in passed_over.items()}
    survey, readable = Survey(downloads), {file.name for file in found.files}
    for _ in range(_MOST_READINGS):
        if not (readable or space.has_tables):
            break
        try:
            _read(space, survey)
            break
        except InputError as error:
            blamed = _blame(error.problems, survey, readable)
            if not blamed:
                break
            readable -= blamed
            ignored = {f"./{escape(name)}": SourceSettings(ignore=True) for name in blamed}
            space.settings = structs.replace(space.settings, sources=space.settings.sources | ignored)
    return survey


def _blame(problems: Sequence[Problem], survey: Survey, readable: set[str]) -> set[str]:
    """Put each problem with its download. Gives those downloads."""
    blamed = set()
    for problem in problems:
        names = (name for name in readable if _is_in(problem.where, name))
        if name := max(names, key=len, default=None):
            survey.downloads[name].problems.append(problem)
            to_name = {section for section, key, _ in advice_in(problem.remedy) if key == "account"}
            survey.downloads[name].may_be_named = bool(to_name - {source_section(name)})  # Either of two will do.
            blamed.add(name)
        elif problem not in survey.problems:
            survey.problems.append(problem)
    return blamed


def _read(space: Workspace, survey: Survey) -> None:
    period = next_to_sign(space.root) or Period()
    with reporting_in(company_currency(space.settings)), open_duck() as engine:
        space.decisions_to_read = engine.scratch_file()  # None, so that a fault in them hides no download.
        sources = read_for_close(engine, space, period, find_predecessors(space, period))
        accounts = read_accounts(replace(sources, period=_ALL_DAYS))
        statements = bank_files(sources)
        for download in survey.downloads.values():
            _describe(download, sources.readings, statements)
    _find_unnamed(survey, sources.intake.statements)
    survey.accounts, survey.warnings = [coverage_of(account) for account in accounts], sources.warnings
    if trial_balances := sources.intake.trial_balances:
        survey.ledger_lines = max(trial_balances, key=lambda trial_balance: trial_balance.day).lines
    # A bank's statement often starts long before the sales do.
    processors = [account for account in accounts if not account.is_bank and account.movements.days]
    if days := [day for account in processors or accounts for day in account.movements.days]:
        first = max(min(days), space.settings.close.start or date.min)
        survey.days = Span(first, max(*days, first))


def _find_unnamed(survey: Survey, statements: Sequence[Statement]) -> None:
    for statement in statements:
        if not statement.names_its_account and statement.file in survey.downloads:
            survey.downloads[statement.file].may_be_named = True


def _describe(download: Download, all_readings: Sequence[Reading], statements: Sequence[dict[str, Any]]) -> None:
    if readings := [reading for reading in all_readings if _is_in(reading.file, download.name)]:
        download.taken_for = ", ".join(dict.fromkeys(reading.table for reading in readings))
        download.details = [counted(sum(reading.rows for reading in readings), "row")]
        download.details += [_in_words(sums) for sums in statements if _is_in(sums["file"], download.name)]


def _is_in(place: str, download: str) -> bool:
    """Whether it is that download, or a line, a sheet or a member of it."""
    return f"{place}:".startswith((f"{download}:", f"{download}[", f"{download}/"))


def _in_words(sums: dict[str, Any]) -> str:
    """What a person can hold against the bank's own page."""
    code = sums["currency"]
    days = f", {Span(sums['first_day'], sums['last_day'])}" if sums["first_day"] else ""
    moved = f"{amount_in(sums['money_in'], code)} in, {amount_in(sums['money_out'], code)} out"
    closing = "" if sums["closing"] is None else f", closing at {amount_in(sums['closing'], code)}"
    return f"{sums['account']}{days}: {moved}{closing}"
