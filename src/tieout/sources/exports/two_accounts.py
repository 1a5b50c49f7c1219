"""Files that were taken for one account and look like two, and the other way round."""

from tieout.doubts import doubt
from tieout.engines.sql import literal, literals
from tieout.errors import InputError, Problem, shown
from tieout.model.cash_kinds import BANK_LINE
from tieout.model.kinds import KINDS
from tieout.settings import setting_advice, source_section
from tieout.sources.exports.contradictions import has_several_files
from tieout.sources.exports.layout import Layout
from tieout.sources.intake import Intake

# Whole downloads of one account have the same rows on a day that lies well inside both.
_SHARING_DAYS_BUT_NO_ROW = """
with days as (select distinct file, currency, cast({date}[:10] as date) as day from {rows}),
spans as (
    select file, currency, min(day) as first_day, max(day) as last_day
    from days where file in (select file from {rows} where {is_whole})
    group by all
),
sharing as (select distinct here.file, there.file as other from {twice} as here inner join {twice} as there using (key))
select days.file, spans.file as other
from days
inner join spans on days.currency = spans.currency and days.file <> spans.file
    and day > first_day + 1 and day < last_day - 1
where days.file in (select file from spans) and (days.file, spans.file) not in (select (file, other) from sharing)
order by 1 desc, 2
limit 1
"""
# An order is seldom paid twice, so two files that give most of their orders other payments are of two shops.
_PAYING_THE_SAME_ORDERS = """
with paid as (select file, {order} as name, min(key) as key from {rows} where {is_sale} group by all),
counted as (select *, count(*) over (partition by file) as orders from paid)
select here.file, there.file
from counted as here inner join counted as there on here.name = there.name and here.file > there.file
group by all
having count(*) filter (here.key <> there.key) >= greatest(3, min(least(here.orders, there.orders)) // 2)
order by all
limit 1
"""
_OF_TWO_SOURCES = f"""
select account, max(file), min(file)
from (
    select account, if(kind = {literal(BANK_LINE.name)}, '', source) as holder, min(file) as file
    from source_entries where gateway is null group by all
)
group by account having count(*) > 1 order by account
"""


def account_advice(file: str, noun: str) -> str:
    advice = setting_advice(source_section(file), "account", "its own name")
    return f"If these are two {noun}s, give all the files of one an account of its own. {advice}"


def doubt_files_with_no_row_in_common(layout: Layout, date: str, intake: Intake, *, is_whole: str) -> None:
    """`is_whole` is SQL for a row which shows that its file is no filtered download."""
    if has_several_files(layout.rows_in_files, intake):
        names = {"rows": layout.rows_in_files, "twice": layout.repeated_rows}
        query = _SHARING_DAYS_BUT_NO_ROW.format(date=date, is_whole=is_whole, **names)
        for file, other in intake.engine.rows(query):
            text = f"{file} and {other} cover the same days, but share no row. {account_advice(file, 'account')}"
            intake.cash_doubts.append(doubt("no_row_in_common", text, file=file, other=other))


def doubt_files_that_pay_the_same_orders(layout: Layout, order: str, intake: Intake, *, is_sale: str) -> None:
    query = _PAYING_THE_SAME_ORDERS.format(rows=layout.rows_in_files, order=order, is_sale=is_sale)
    for file, other in intake.engine.rows(query):
        text = f"{file} and {other} show different payments for the same orders. {account_advice(file, 'shop')}"
        intake.warn(doubt("same_orders_paid", text, file=file, other=other))


def refuse_mixed_up_accounts(intake: Intake) -> None:
    """An account is at one bank or processor, and a processor's row is of one account."""
    for account, file, other in intake.engine.rows(_OF_TWO_SOURCES):
        found = f"has the account {shown(account)}, as {other} has, which is of another bank or processor"
        raise InputError(Problem(file, found, "In tieout.toml, give each an account of its own."))
    for source, accounts in intake.accounts.items():
        if len(accounts) > 1:
            first = "first_value(file || ':' || line) over (partition by kind, id order by account)"
            rows = f"select *, {first} as other from source_entries where source = {literal(source)}"
            rows += f" and kind in {literals(KINDS)}"
            intake.refuse(f"({rows} qualify account <> min(account) over (partition by kind, id))", "id, other", _twice)
    intake.problems.raise_if_any()


def _twice(id_: str, other: str) -> tuple[str, str]:
    found = f"{shown(id_)} is at {other} too, under another account, and would count twice"
    return found, "In tieout.toml, give both files the same account."
