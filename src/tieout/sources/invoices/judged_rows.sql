-- One row for each row of the files of invoices, with the standing of its invoice and why it is left, if it is.
select
    *,
    case
        -- QuickBooks keeps a voided invoice, for nothing and with that word at the start of its memo.
        when total = 0 and description ilike 'void%' then 'voided'
        when status is null or starts_with(status, 'overdue') then 'owed'
        else $standing_of_status
    end as standing,
    -- QuickBooks has no overpayments, but payments with an open balance. A later export may show that it was applied.
    coalesce(regexp_full_match(type, $advances), false)
    or count(*) filter (type = 'payment' and open_balance <> 0) over its_copies > 0 as is_advance,
    case
        when is_advance then 'overpayments and prepayments, which are unapplied cash'
        when regexp_full_match(type, $not_sales) then 'bills, payments and other rows that are no sale'
        when type not in $sales_types then 'unfamiliar'
        when number is null and issued is null and total is null then 'headings and remarks'
        when number is null and standing in ('draft', 'deleted') then 'drafts with no number'
    end as why_left,
    coalesce(type in $credit_types, false) as is_called_credit
from invoice_rows_as_read
window its_copies as (partition by type, number, customer, issued, total)
