-- One row for each pair that a person decided, whose ends differ. It falls on the day of the later one.
-- Within one currency it is the difference of the amounts, at the line's rate. Otherwise it is that of the values.
with decided as (
    select
        cash_links.other_account,
        cash_links.other_id,
        cash_links.is_sent,
        converted_cash.*
    from converted_cash
    inner join cash_links
        on
            converted_cash.kind = cash_links.kind and converted_cash.id = cash_links.id
            and converted_cash.account = cash_links.account
    where cash_links.is_decided
),

differences as (
    select
        sent.account,
        sent.id,
        if(sent.kind = 'payouts', sent.payout_id, null) as payout_id,
        greatest(sent.day, arrived.day) as day,
        cast(
            if(sent.currency = arrived.currency, arrived.amount + sent.amount, arrived.value + sent.value)
            as decimal(18, 4)
        ) as amount,
        if(sent.currency = arrived.currency, sent.currency, $currency) as currency,
        if(sent.currency = arrived.currency and sent.currency <> $currency, arrived.rate, 1) as rate,
        arrived.file,
        arrived.line
    from decided as sent
    inner join decided as arrived on sent.other_account = arrived.account and sent.other_id = arrived.id
    where sent.is_sent and arrived.kind = 'bank_lines'
)

select
    * exclude (rate),
    'pair_differences' as kind,
    rounded_product(amount, rate, $decimals) as value,
    false as moves_balance
from differences
where amount is distinct from 0
