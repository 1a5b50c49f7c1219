"""Balances that a person copied from a bank or a processor, for an account whose export gives none."""

from collections.abc import Collection, Sequence
from datetime import date

from tieout.errors import Problem, shown
from tieout.money import figure
from tieout.reading.date_columns import with_iso_dates
from tieout.reading.headers import check_header, plain_name
from tieout.reading.load import load_table
from tieout.reading.part import Reading, TableFile
from tieout.reading.schema import Column, Schema
from tieout.reading.table import InputTable
from tieout.sources.bank.account_names import is_same_number, tidy_name
from tieout.sources.intake import Intake
from tieout.sources.source import Claim, Source
from tieout.sources.statement import Balance, Statement

TITLE = "Stated balances"

_SCHEMA = Schema(
    "import",
    (
        Column("account", "id", filled=True),
        Column("date", "date", filled=True),
        Column("currency", "currency", filled=True),
        Column("balance", "amount", "closing_balance", filled=True),
    ),
)
_REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks", "source", "by"}


class StatedBalances(Source):
    """It is read last, when the accounts are known."""

    name = "balances"
    layouts = (TITLE,)
    holds_revenue = False

    def claim(self, file: TableFile, intake: Intake) -> Claim | None:
        settings = intake.settings_of(file)
        part = intake.files.open_part(file, [_SCHEMA], settings)
        evidence, lacks = len(part.header.candidates), tuple(column.name for column in part.header.missing)
        if settings.layout:
            return Claim(file, TITLE, evidence)
        # A bank's table may have these columns too, among others.
        others = set(map(plain_name, part.reading.ignored_columns)) - _REMARKS
        is_bare = not others or (len(others) == 1 and not lacks and not any(_holds_money(name) for name in others))
        return Claim(file, TITLE, evidence, lacks) if is_bare and len(lacks) < 2 else None

    def read(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        accounts = {name for (name,) in intake.engine.rows("select distinct account from source_cash")}
        accounts |= {statement.account for statement in intake.statements}
        stated: dict[tuple[str, str, date], Statement] = {}
        readings = []
        for number, claim in enumerate(claims):
            rows = f"stated_balances_{number}"
            with intake.problems.collecting():
                readings.append(_load(claim.file, rows, intake))
            if intake.problems.count:
                continue
            intake.leave(rows, reason="'stated balances, which move no money'")
            query = f"select account, currency, file, balance, cast(date[:10] as date), line from {rows} order by line"
            for name, currency, file, amount, day, line in list(intake.engine.rows(query)):
                account = _known_name(name, accounts, file, intake)
                statement = Statement(account, currency, file, None, Balance(amount, day, line))
                _refuse_another_figure(statement, stated.setdefault((account, currency, day), statement), intake)
        intake.statements += stated.values()
        return readings


def _holds_money(name: str) -> bool:
    return any(word in name for word in ("amount", "value", "debit", "credit"))


def _load(file: TableFile, name: str, intake: Intake) -> Reading:
    settings = intake.settings_of(file)
    part = intake.files.open_part(file, [_SCHEMA], settings)
    check_header(part.reading.file, part.header, settings, needs_dates=True)
    part.reading.table = TITLE
    intake.warn(*part.warnings)
    table = InputTable(intake.engine, f"{name}_typed", _SCHEMA, settings, [part], intake.problems)
    load_table(table, keeps_clock=True)
    intake.engine.create_view(name, with_iso_dates(table))
    return part.reading


def _known_name(name: str, accounts: Collection[str], file: str, intake: Intake) -> str:
    fitting = [name] if name in accounts else [each for each in accounts if is_same_number(tidy_name(name), each)]
    if len(fitting) == 1:
        return fitting[0]
    known = f" The accounts are {', '.join(sorted(accounts))}." if accounts else ""
    intake.warn(f"{file} states a balance for {shown(name)}, of which there is no download.{known}")
    return name


def _refuse_another_figure(statement: Statement, first: Statement, intake: Intake) -> None:
    here, there = statement.closing, first.closing
    if here and there and here.amount != there.amount:
        found = (
            f"the balance of {shown(statement.account)} on {here.day} is {figure(here.amount)} here, "
            f"but {figure(there.amount)} at {first.file}:{there.line}"
        )
        intake.problems.add([Problem(f"{statement.file}:{here.line}", found, "Keep the right one.")])


SOURCE = StatedBalances()
