-- One row for each payout, transfer or bank line that could be the other end of a row, nearest in worth first.
with moves as (
    select * from $movements
    where kind in ('payouts', 'failed_payouts', 'transfers', 'bank_lines')
),

receipts as (
    select cash_id from $movements
    where is_receipt
),

loose as (
    select
        moves.kind, moves.account, moves.id, moves.day, moves.amount, moves.currency, moves.value,
        if(moves.kind = 'bank_lines', 'bank_line-', 'payout-') || $digest as key,  -- noqa: RF02
        coalesce(moves.payout_id, nullif(concat_ws(' ', moves.party, moves.text, moves.reference), ''), moves.id)
            as words
    from moves
    anti join receipts on moves.id = receipts.cash_id
    where moves.paired_id is null
),

this_end as (
    select * from moves
    where file = $file and line = $line
    order by kind
    limit 1
)

select loose.key, loose.day, loose.amount, loose.currency, loose.account, loose.words
from loose
left join this_end on true
where
    loose.account is distinct from this_end.account and sign(loose.amount) <> sign(coalesce(this_end.amount, -1))
    and 'bank_lines' in (loose.kind, this_end.kind)
order by abs(loose.value + this_end.value) nulls last, abs(loose.day - this_end.day), loose.day, loose.id
limit $most
