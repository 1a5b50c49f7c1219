-- One row for each payout, transfer or bank line that could be the other end of a row, nearest in worth first.
with loose as (
    select * from $movements
    where
        kind in ('payouts', 'failed_payouts', 'transfers', 'bank_lines') and paired_id is null
        and id not in (select coalesce(receipts.cash_id, '') from $movements as receipts where receipts.is_receipt)
),

this_end as (
    select kind as its_kind, account as its_account, day as its_day, amount as its_amount, value as its_value
    from $movements
    where file = $file and line = $line and kind in ('payouts', 'failed_payouts', 'transfers', 'bank_lines')
    limit 1
)

select
    if(kind = 'bank_lines', 'bank_line-', 'payout-') || $digest as key,
    day, amount, currency, account,
    coalesce(payout_id, nullif(concat_ws(' ', party, text, reference), ''), id) as words
from loose
left join this_end on true
where
    account is distinct from its_account and sign(amount) <> sign(coalesce(its_amount, -1))
    and 'bank_lines' in (kind, its_kind)
order by abs(value + its_value) nulls last, abs(day - its_day), day, id
limit $most
