"""Rows become invoices: an invoice's lines are put together, and of two exports' versions the later stands."""

from datetime import date
from decimal import Decimal

from tieout.errors import shown
from tieout.money import figure
from tieout.sources.intake import Intake, Remark

# A list may not say what is a credit note, or may give its amounts without their sign.
_SIGNED = """
select
    *,
    is_called_credit or sum(total) over document < 0 as is_credit_note,
    if(is_called_credit and sum(total) over document > 0, -1, 1) as sign,
    coalesce(standing in ('voided', 'deleted'), false) as is_void
from {rows}
window document as (partition by file, number, issued, is_called_credit)
"""
# One row for each invoice in each file.
_VERSIONS = """
with grouped as (
    select
        file, number, is_credit_note, is_void,
        min(line) as line, min(row_order) as row_order, count(*) as row_count, any_value(sign) as sign,
        min_by(customer, line) as customer, min_by(email, line) as email, min_by(reference, line) as reference,
        min_by(issued, line) as issued, min_by(due, line) as due, min_by(currency, line) as currency,
        coalesce(min_by(standing, line), 'owed') as standing,
        count(distinct (customer, issued, currency, if(is_xero, total, 0))) > 1 as is_mixed,
        not bool_or(is_xero) and count(distinct (total, description, placement)) < count(*) as has_equal_rows,
        bool_or(repeats_total) and min(total) = max(total) as is_repeated,
        -- Beside lines of several amounts, or above a line's own, one figure on each row is the whole invoice's.
        min(total) <> max(total) or max(abs(open_balance)) > max(abs(total)) or max(abs(paid)) > max(abs(total))
            as may_repeat,
        if(is_repeated, min(total), sum(total)) as whole,
        if(is_repeated, min(tax), sum(tax)) as whole_tax,
        if(is_repeated or (may_repeat and min(paid) = max(paid)), min(paid), sum(paid)) as stated_paid,
        if(
            is_repeated or (may_repeat and min(open_balance) = max(open_balance)), min(open_balance), sum(open_balance)
        ) as stated_open
    from invoice_rows_signed
    group by file, number, is_credit_note, is_void
)
select
    * exclude (whole, whole_tax),
    sign * whole as total,
    sign * whole_tax as tax,
    if(is_credit_note, -abs(stated_paid), stated_paid) as signed_paid,
    coalesce(
        if(is_credit_note, -abs(stated_open), stated_open), total - signed_paid, if(standing = 'paid', 0, null)
    ) as open_amount,
    coalesce(signed_paid, if(is_void, 0, total - open_amount)) as paid,
    case standing when 'draft' then 0 when 'deleted' then 1 when 'voided' then 3 else 2 end as stage,
    coalesce(abs(total - open_amount), 0) as settled,
    max(issued) over (partition by file) as latest_in_file
from grouped
"""
# An invoice moves on from draft to owed to voided, and more of it is settled. A number that one file shows both
# voided and live was used again, and the voided invoice then yields wherever it is shown.
_RANKED = """
with used_again as (
    select distinct number, is_credit_note, issued, total, true as is_void, true as yields
    from invoice_versions
    qualify invoice_versions.is_void and count(*) over (partition by file, number, is_credit_note) > 1
)
select
    *,
    row_number() over (
        partition by number, is_credit_note
        order by yields nulls first, stage desc, settled desc, open_amount is null, latest_in_file desc, row_order desc
    ) as recency
from invoice_versions
left join used_again using (number, is_credit_note, issued, total, is_void)
"""
# A contact may be renamed, and an invoice edited before it is paid. But then only progress can say which is later.
_CLASHES = """
(
    select here.*, there.file || ':' || there.line as other, there.total as other_total,
        there.customer as other_customer, there.currency as other_currency
    from invoice_versions_ranked as here
    inner join (from invoice_versions_ranked where recency = 1) as there using (number, is_credit_note)
    where here.recency > 1 and here.stage = 2 and there.stage >= 2 and (
        ((here.total, here.currency) <> (there.total, there.currency) and there.stage = 2
            and here.settled = there.settled)
        or (here.customer <> there.customer and (here.total, here.issued) <> (there.total, there.issued))
    )
)
"""
# Either a payment was taken off again, or the export of fewer days was made later. Nothing in them says which.
_NO_LONGER_PAID = """
(
    select here.number, here.file, here.row_order, there.file as other_file
    from invoice_versions_ranked as here
    inner join (from invoice_versions_ranked where recency = 1) as there using (number, is_credit_note)
    where here.stage = 2 and there.stage = 2 and here.open_amount is not null
        and here.settled < there.settled and here.latest_in_file > there.latest_in_file
)
"""
_ABOUT_ONE_NO_LONGER_PAID = """
other_file || ' shows more paid on invoice ' || number || ' than ' || file || ', which has later invoices. '
|| 'It is taken as paid. If a payment was taken off it, remove ' || other_file || '.'
"""
_LINES = """
(
    select invoice_rows_signed.*, recency, is_repeated and row_count > 1 and not is_xero as lacks_amount
    from invoice_rows_signed
    inner join invoice_versions_ranked using (file, number, is_credit_note, is_void)
)
"""


def hand_over_each_invoice_once(rows: str, intake: Intake) -> None:
    engine = intake.engine
    engine.create_table("invoice_rows_signed", _SIGNED.format(rows=rows))
    engine.create_table("invoice_versions", _VERSIONS)
    engine.create_table("invoice_versions_ranked", _RANKED)
    _refuse_doubtful_invoices(intake)
    intake.warn(*intake.remarks(_NO_LONGER_PAID, [Remark("true", _ABOUT_ONE_NO_LONGER_PAID)]))
    as_read = ["number", "customer", "email", "reference", "issued", "due", "total", "tax", "paid", "open_amount"]
    intake.add_invoices(
        "invoice_versions_ranked where recency = 1",
        **{name: name for name in [*as_read, "currency", "is_credit_note"]},
        status="case when is_void then 'voided' when standing = 'draft' then 'draft' else 'owed' end",
    )
    intake.add_invoice_lines(
        f"{_LINES} where recency = 1",
        **{name: name for name in ("number", "is_credit_note", "description", "placement")},
        amount="if(lacks_amount, null, sign * line_amount)",
        tax="if(lacks_amount, null, sign * line_tax)",
    )
    intake.leave(f"{_LINES} where recency > 1", reason="'rows given twice'", amount="line_amount", currency="currency")


def _refuse_doubtful_invoices(intake: Intake) -> None:
    def refuse(condition: str, found: str, remedy: str) -> None:
        rows = f"invoice_versions where {condition}"
        intake.refuse(rows, "number", lambda number: (f"invoice {shown(number)} {found}", remedy))

    refuse("is_mixed", "has rows that differ in customer, date, currency or total", "Give each invoice its own number.")
    refuse(
        "has_equal_rows and not is_mixed",
        "has equal rows, which may be two lines or one given twice",
        "Give the invoice one row, with its whole amount.",
    )
    refuse(
        "abs(open_amount) > abs(total) and not is_void and not is_mixed",
        "has more open than its whole amount",
        "Check that the amount includes tax, and that the balance is this invoice's alone.",
    )

    def clash(number: str, day: date, other: str, *sides: Decimal | str) -> tuple[str, str]:
        here, there = (
            f"{figure(Decimal(total))} {code} to {shown(name)}" for total, code, name in (sides[:3], sides[3:])
        )
        remedy = "If it was edited, remove it from the earlier export. Two firms need a workspace each."
        return f"invoice {shown(number)} of {day} is for {here} here, but for {there} at {other}", remedy

    values = "number, issued, other, total, currency, customer, other_total, other_currency, other_customer"
    intake.refuse(_CLASHES, values, clash)
