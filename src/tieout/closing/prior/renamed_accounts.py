"""Signed balances are kept under their accounts' names, so a setting may not give signed rows another account."""

from tieout.books.build import MOVEMENTS
from tieout.closing.prior.kept_rows import kept_rows
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.signed_books import signed_accounts
from tieout.engines.sql import literals
from tieout.errors import InputError, Problem, shown
from tieout.settings import setting_advice, source_section
from tieout.sources.intake import Intake

_MOVED = """
select today.file, today.account, signed.account
from source_entries as today
inner join {movements} as signed on today.file = signed.file and today.id = coalesce(signed.cash_id, signed.id)
where today.account in {names} and signed.is_in_period
group by 1, 2, 3
qualify bool_and(today.account <> signed.account) over (partition by today.file)
order by all
"""


def refuse_renamed_accounts(before: Predecessors, intake: Intake) -> None:
    """The balance would otherwise be in the books twice, once under each name."""
    names = intake.accounts_in_settings - {signed.account for signed in signed_accounts(before.last)}
    if not (names and before.with_books):
        return
    query = _MOVED.format(movements=kept_rows(MOVEMENTS, *before.with_books), names=literals(sorted(names)))
    for file, name, signed_name in intake.engine.rows(query):
        found = f"was signed as the account {shown(signed_name)}, and the settings now make it {shown(name)}"
        advice = setting_advice(source_section(file), "account", signed_name)
        raise InputError(Problem(file, found, f"Keep the signed name, or withdraw those signatures. {advice}"))
