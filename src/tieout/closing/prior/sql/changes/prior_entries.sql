-- One row for each change to a processor's entries of the signed days. Bank lines and invoices have `changed_pairs`.
select
    kind, account, id, payout_id, currency, file, line,
    day as dated,
    case when is_left_out then 'left_out' when kind in $revenue_kinds then 'counted' end as disposition,
    coalesce(moves_balance, account in (select cash_by_day.account from cash_by_day)) as moves_balance,
    cast(amount as decimal(18, 4)) as amount,
    cast(if(lacks_rate, null, value) as decimal(18, 4)) as value
from prior_changes
where not is_receipt
