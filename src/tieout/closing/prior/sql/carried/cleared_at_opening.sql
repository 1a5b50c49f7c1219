-- One row for each signed invoice, with how much of it was cleared by the day before the signed books open.
with open_then as (
    select item as number, sum(amount) as amount from signed_pairs
    where rule = 'opening_debts'
    group by item
),

-- A close with no postings lists only what was open. It had the rest of its exports' invoices as cleared.
known as (
    select number, issued, total from signed_invoices
    where status = 'owed' and not is_credit_note
    union all
    select source_invoices.number, source_invoices.issued, source_invoices.total from source_invoices
    anti join signed_invoices on source_invoices.number = signed_invoices.number
    semi join exported_invoices
        on
            source_invoices.number = exported_invoices.number and source_invoices.total = exported_invoices.total
            and exported_invoices.issued <= $eve
    where
        not source_invoices.is_credit_note and source_invoices.issued <= $eve
        and (
            source_invoices.open_amount = 0 or upper(source_invoices.number) in $written_off
            or source_invoices.number in (select as_signed.order_id from as_signed)
        )
)

select
    known.number,
    false as is_credit_note,
    if(known.issued <= $eve, known.total - coalesce(open_then.amount, 0), 0) as amount,
    null as file, null as line, null as row_order
from known
left join open_then on known.number = open_then.number
