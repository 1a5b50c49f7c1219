-- One row for each payout or transfer whose bank line is before the start, or only in a signed close. The opening
-- balance stands for that line, so that nothing of it stays in transit.
with settled as (
    select saved_movements.* from saved_movements
    semi join opening_rows
        on
            saved_movements.kind = opening_rows.kind and saved_movements.account = opening_rows.account
            and saved_movements.id = opening_rows.id
)

select
    $opening_day as day,
    'in_transit' as debit,
    'opening' as credit,
    amount, currency, value, account, id, file, line,
    account || ' ' || coalesce(payout_id, id) as item,
    'opening' as kind,
    'Opening balance' as description
from settled
where kind in ('payouts', 'failed_payouts', 'transfers')
