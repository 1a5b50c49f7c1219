"""What a signed close hands on to the next, for when the downloads that showed it have been put away."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec

from tieout.closing.chain import SignedClose, signed_closes
from tieout.closing.files import CLOSES, MOVEMENTS, PAYOUTS, SUMMARY
from tieout.closing.outputs.lists import PAYOUT_COLUMNS
from tieout.engines.duck import parquet, read_csv
from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import PAYOUT
from tieout.ledger.period import Period
from tieout.reports.csv import restored
from tieout.sources import downloads
from tieout.sources.intake import Intake
from tieout.sources.statement import Balance, Statement

_STILL_ON_THEIR_WAY = f"""
select account, id, payout_id, cast(account_day as varchar) as date, amount, currency, line, line as row_order,
    if(starts_with(file, '{CLOSES}/'), file, {{kept_in}} || file) as file
from (select * replace (coalesce(payout_id, id) as payout_id) from {{movements}} where kind = '{PAYOUT.name}')
semi join (
    select {restored("account")} as account, {restored("payout_id")} as payout_id from {{payouts}}
    where status = 'in_transit'
) using (account, payout_id)
anti join (
    select account, if(kind = '{PAYOUT.name}', coalesce(payout_id, id), if(paid_on is null, null, paid_in)) as payout_id
    from source_cash
) using (account, payout_id)
"""


class _SignedAccount(msgspec.Struct):
    account: str
    currency: str
    closing: Decimal | None


class _SignedSummary(msgspec.Struct):
    accounts: list[_SignedAccount]


def carry_over(root: Path, period: Period, intake: Intake) -> None:
    """Its closing balances are stated ones for this period, and its payouts in transit have still to arrive."""
    for previous in signed_closes(root):
        if previous.next_day == period.first:
            _carry_balances(previous, intake)
            _carry_payouts(previous, intake)


def _carry_balances(previous: SignedClose, intake: Intake) -> None:
    """Files that reach back into the signed days speak for themselves, and may have rows that came late."""
    last_day = previous.signature.last_day
    query = f"select distinct account, currency from source_cash where left(date, 10) <= '{last_day}'"
    shown = set(intake.engine.rows(query))
    shown |= {(each.account, each.currency) for each in intake.statements if _closing_day(each) <= last_day}
    summary = msgspec.json.decode(previous.unedited(SUMMARY).read_bytes(), type=_SignedSummary)
    for each in summary.accounts:
        if each.closing is not None and (each.account, each.currency) not in shown:
            file, closing = f"{CLOSES}/{previous.name}/{SUMMARY}", Balance(each.closing, last_day, 1)
            intake.statements.append(Statement(each.account, each.currency, file, None, closing))


def _closing_day(statement: Statement) -> date:
    return statement.closing.day if statement.closing else date.max


def _carry_payouts(previous: SignedClose, intake: Intake) -> None:
    query = _STILL_ON_THEIR_WAY.format(
        kept_in=literal(f"{CLOSES}/{previous.name}/{downloads.FOLDER}/"),
        movements=parquet(previous.unedited(MOVEMENTS)),
        payouts=read_csv([previous.unedited(PAYOUTS)], PAYOUT_COLUMNS, ",", 1),
    )
    intake.engine.create_table("carried_payouts", query)
    source_of = {account: source for source, accounts in intake.accounts.items() for account in accounts}
    for (account,) in list(intake.engine.rows("select distinct account from carried_payouts")):
        intake.source, intake.account = source_of.get(account) or account, account
        columns = {name: name for name in ("id", "payout_id", "date", "amount", "currency")}
        intake.add_cash(f"carried_payouts where account = {literal(account)}", kind=literal(PAYOUT.name), **columns)
