"""Balances that a person copied from a bank or a processor, for an account whose export gives none."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from tieout.doubts import Doubt, Stake, doubt
from tieout.engines import Row
from tieout.errors import Location, Problem, shown
from tieout.model.statements import Balance, Statement
from tieout.money import figure
from tieout.reading.headers import plain_name
from tieout.reading.part import Part, Reading, TableFile
from tieout.reading.schema import DOWNLOAD, Column, Schema
from tieout.settings import SourceSettings
from tieout.sources.bank.account_names import is_same_number, tidy_name
from tieout.sources.download_tables import grouped_alike, load_downloads, open_download
from tieout.sources.intake import Intake
from tieout.sources.source import Claim, Source

TITLE = "Stated balances"

_SCHEMA = Schema(
    DOWNLOAD,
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

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        settings = intake.settings_of(file)
        part = intake.files.open_part(file, [_SCHEMA], settings)
        evidence, lacks = len(part.header.candidates), part.header.missing_names
        if settings.layout:
            return Claim(file, TITLE, evidence)
        # A bank's table may have these columns too, among others.
        others = set(map(plain_name, part.reading.ignored_columns)) - _REMARKS
        is_bare = not others or (len(others) == 1 and not lacks and not any(_holds_money(name) for name in others))
        return Claim(file, TITLE, evidence, lacks) if is_bare and len(lacks) < 2 else None

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        with_balances = "select distinct account from source_entries where gateway is null"
        accounts = {name for (name,) in intake.engine.rows(with_balances)}
        accounts |= {statement.account for statement in intake.statements}
        strangers: dict[tuple[str, str], list[Stake]] = defaultdict(list)
        opened = []
        for claim in claims:
            with intake.problems.collecting():
                settings = intake.settings_of(claim.file)
                opened.append((open_download(claim.file, TITLE, [_SCHEMA], settings, intake), settings))
        for name, currency, file, amount, day, line in _rows_of(opened, intake):
            account = _known_name(name, accounts)
            if not account:
                strangers[name, file].append(Stake(day, day, at=f"{file}:{line}"))
            state_balance(Statement(account or name, currency, file, None, Balance(amount, day, line)), intake)
        for (name, file), stakes in strangers.items():
            intake.warn(_of_no_account(name, file, accounts).about(stakes))
        return [part.reading for part, _ in opened]


def _rows_of(opened: Sequence[tuple[Part, SourceSettings]], intake: Intake) -> list[Row]:
    """In the order of the files and their lines."""
    rows: list[Row] = []
    for number, (parts, settings) in enumerate(grouped_alike(opened)):
        with intake.problems.collecting():
            load_downloads(name := f"stated_balances_{number}", parts, settings, intake)
        if not intake.problems.count:
            intake.leave(name, reason="'stated balances, which move no money'")
            query = f"select account, currency, file, balance, cast(date[:10] as date), line from {name}"
            rows += intake.engine.rows(query)
    files = [part.reading.file for part, _ in opened]
    return sorted(rows, key=lambda row: (files.index(row[2]), row[-1]))


def _holds_money(name: str) -> bool:
    return any(word in name for word in ("amount", "value", "debit", "credit"))


def _known_name(name: str, accounts: Collection[str]) -> str | None:
    fitting = [name] if name in accounts else [known for known in accounts if is_same_number(tidy_name(name), known)]
    return fitting[0] if len(fitting) == 1 else None


def _of_no_account(name: str, file: str, accounts: Collection[str]) -> Doubt:
    text = f"{file} states a balance for {shown(name)}, of which there is no download. Add one, or correct the name."
    text += f" The accounts are {', '.join(sorted(accounts))}." if accounts else ""
    return doubt("balance_of_no_account", text, file=file, account=name, accounts=sorted(accounts))


def state_balance(statement: Statement, intake: Intake) -> None:
    """Give the balance at the end of a day, once however many files state it. Another figure for it is refused."""
    here = statement.closing
    assert here
    first = intake.days_end_balances.setdefault((statement.account, statement.currency, here.day), statement)
    if first is statement:
        intake.statements.append(statement)
    elif (there := first.closing) and here.amount != there.amount:
        found = (
            f"the balance of {shown(statement.account)} on {here.day} is {figure(here.amount)} here, "
            f"but {figure(there.amount)} at {first.file}:{there.line}"
        )
        intake.problems.add([Problem.at(Location(statement.file, here.line), found, "Keep the right one.")])


SOURCE = StatedBalances()
