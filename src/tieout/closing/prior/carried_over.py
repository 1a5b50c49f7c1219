"""What a signed close hands on to the next, for when the downloads that showed it have been put away."""

from datetime import date
from functools import partial

from tieout.books.all_sources import HandedOn
from tieout.books.build import MOVEMENTS
from tieout.closing.files import CARRIED_ENTRIES, CLOSES, PAYOUT_COLUMNS, PAYOUTS, SUMMARY
from tieout.closing.prior.kept_rows import load_kept_paths, with_kept_paths
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.renamed_accounts import refuse_renamed_accounts
from tieout.closing.prior.signed_books import open_signed_pairs, signed_accounts
from tieout.closing.prior.signed_cash import carry_contents, read_signed_cash
from tieout.closing.prior.signed_invoices import carry_invoices
from tieout.closing.prior.signed_invoicing import carry_invoicing
from tieout.closing.prior.signed_rows import choose_rows_to_compare, open_signed_rows
from tieout.closing.prior.unchanged import layouts_as_signed
from tieout.closing.prior.vanished import vanished_key
from tieout.closing.prior.waking import wake_for_exports, wake_for_rates_and_decisions
from tieout.closing.signatures.chain import SignedClose
from tieout.engines.duck import Duck, read_csv
from tieout.engines.sql import literal, sql_file
from tieout.model import relations
from tieout.model.cash_kinds import FEE, PAYOUT
from tieout.model.decisions import TAKE_BACK, Decisions
from tieout.model.statements import Balance, Statement
from tieout.outputs.csv import restored
from tieout.sources.intake import Intake
from tieout.workspace import Workspace

_STILL_ON_THEIR_WAY = f"""
select account, id, payout_id, cast(account_day as varchar) as date, amount, currency, file, line, line as row_order,
    fee
from (select * replace (coalesce(payout_id, id) as payout_id) from {{movements}} where kind = '{PAYOUT.name}')
left join (select account, id, -amount as fee from {{movements}} where kind = '{FEE.name}') using (account, id)
semi join (
    select {restored("account")} as account, {restored("payout_id")} as payout_id from {{payouts}}
    where status in ('in_transit', 'missing', 'unproved')
) using (account, payout_id)
anti join (
    select account, if(kind = '{PAYOUT.name}', coalesce(payout_id, id), if(paid_on is null, null, paid_in)) as payout_id
    from source_entries
) using (account, payout_id)
"""


def handed_on(before: Predecessors, space: Workspace, engine: Duck) -> HandedOn:
    cash = read_signed_cash(before.every_close, engine)
    if not before:
        return HandedOn(cash=cash)
    movements = [path for close in before.closes if (path := close.folder / MOVEMENTS).is_file()]
    open_signed_rows(engine, before)
    return HandedOn(
        carry_over=partial(_carry_over, before),
        cash=cash,
        movements=movements,
        layouts=layouts_as_signed(before.last, space),
        first_unsigned_day=before.last.next_day,
        not_to_read=dict.fromkeys(before.resting.downloads, "its days are signed, and it has not changed"),
        after_sales=partial(wake_for_exports, before.resting, before.days.last),
    )


def _carry_over(before: Predecessors, intake: Intake, decisions: Decisions) -> None:
    """Its closing balances are stated ones for this period, and what was open at its end is open still."""
    refuse_renamed_accounts(before, intake)
    engine = intake.engine
    wake_for_rates_and_decisions(before.resting, before.days.last, engine, decisions)
    choose_rows_to_compare(engine, before)
    load_kept_paths(before.closes, engine)
    _carry_payouts(before.last, intake)
    open_signed_pairs(engine, before)
    # One that a signed close acted on is spent. Its row may have come back since, and then be put away like any other.
    keys = [
        (decision.key, (TAKE_BACK, decision.key) in before.last.signature.decisions)
        for decision in decisions.of(TAKE_BACK)
    ]
    engine.load_rows("all_keys_taken_back", {"key": "varchar", "is_spent": "boolean"}, keys)
    engine.create_view("keys_taken_back", "select key from all_keys_taken_back where not is_spent")
    key = vanished_key("account", "id", "amount")
    engine.create_table("taken_back", sql_file(__package__, "sql/carried/taken_back", vanished_key=key))
    if before.last.has_books:
        _carry_entries(before.last, intake)
    engine.create_table("signed_entries", sql_file(__package__, "sql/carried/signed_entries"))
    _carry_balances(before.last, intake)
    carry_contents(before.closes, engine)
    carry_invoices(before, intake)
    if before.with_invoicing:
        carry_invoicing(before, intake)
    processors = engine.rows("select distinct account from as_signed where moves_balance")
    intake.signed_processors.update(account for (account,) in processors)


def _carry_entries(previous: SignedClose, intake: Intake) -> None:
    lacking = sql_file(__package__, "sql/carried/lacking_entries", entries=with_kept_paths(CARRIED_ENTRIES, previous))
    intake.engine.create_table("carried_entries", lacking)
    for source, account in list(intake.engine.rows("select distinct source, account from carried_entries")):
        intake.source, intake.account = source, account
        intake.add_entries(f"carried_entries where account = {literal(account)}", *relations.ENTRIES)


def _carry_balances(previous: SignedClose, intake: Intake) -> None:
    """State the signed closing balances, unless today's files have a balance of the signed days and all rows since."""
    last_day = previous.signature.last_day
    put_away: dict[str, date] = dict(intake.engine.rows(sql_file(__package__, "sql/carried/last_days_put_away")))
    shown = {
        (statement.account, statement.currency)
        for statement in intake.statements
        for balance in filter(None, (statement.opening, statement.closing))
        if put_away.get(statement.account, date.min) <= balance.day <= last_day
    }
    for signed in signed_accounts(previous):
        if signed.closing is not None and (signed.account, signed.currency) not in shown:
            file, closing = f"{CLOSES}/{previous.name}/{SUMMARY}", Balance(signed.closing, last_day, 1)
            intake.statements.append(Statement(signed.account, signed.currency, file, None, closing))


def _carry_payouts(previous: SignedClose, intake: Intake) -> None:
    query = _STILL_ON_THEIR_WAY.format(
        movements=with_kept_paths(MOVEMENTS, previous),
        payouts=read_csv([previous.unedited(PAYOUTS)], PAYOUT_COLUMNS, ",", 1),
    )
    intake.engine.create_table("carried_payouts", query)
    source_of = {account: source for source, accounts in intake.accounts.items() for account in accounts}
    for (account,) in list(intake.engine.rows("select distinct account from carried_payouts")):
        intake.source, intake.account = source_of.get(account) or account, account
        rows = f"carried_payouts where account = {literal(account)}"
        intake.add_entries(rows, "id", "payout_id", "date", "amount", "fee", "currency", kind=literal(PAYOUT.name))
