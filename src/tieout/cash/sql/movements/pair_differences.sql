-- One row for each payout that a person paired with a bank line of another value. It falls on the line's day.
with decided as (
    select
        pairs.other_account,
        pairs.other_id,
        converted_cash.*
    from converted_cash
    inner join pairs
        on converted_cash.kind = pairs.kind and converted_cash.id = pairs.id and converted_cash.account = pairs.account
    where pairs.is_decided
)

select
    'pair_differences' as kind,
    sent.account,
    sent.id,
    arrived.day,
    arrived.value + sent.value as amount,
    $currency as currency,
    arrived.value + sent.value as value,
    false as moves_balance,
    arrived.file,
    arrived.line
from decided as sent
inner join decided as arrived on sent.other_account = arrived.account and sent.other_id = arrived.id
where sent.kind = 'payouts' and (arrived.value + sent.value) is distinct from 0
