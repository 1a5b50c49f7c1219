-- One row for each processor's balance, reserve and money in transit in a foreign currency, for what an earlier
-- release's journals left in it other than its value at the rate of the last day that it signed.
with foreign_money as (
    select * from movements_without_books
    where currency <> $currency
),

-- That release posted the difference on a payout that arrived in another currency.
sent as (
    select foreign_money.* from foreign_money
    anti join movements_without_books as arrived
        on
            foreign_money.paired_account = arrived.account and foreign_money.paired_id = arrived.id
            and foreign_money.currency <> arrived.currency
    where foreign_money.kind in ('payouts', 'failed_payouts', 'transfers')
),

moved as (
    select 'clearing' as role, account, currency, amount, value from foreign_money
    where moves_balance and kind <> 'bank_lines'
    union all
    select 'reserves', account, currency, -amount, -value from foreign_money
    where kind = 'reserves'
    union all
    select 'in_transit', account, currency, -amount, -value from sent
    union all
    select 'in_transit', sent.account, sent.currency, -arrived.amount, -arrived.value from sent
    inner join foreign_money as arrived on sent.paired_account = arrived.account and sent.paired_id = arrived.id
    where arrived.kind = 'bank_lines'
    union all
    select 'in_transit', account, currency, amount, value from foreign_money
    where kind = 'pair_differences'
),

held as (
    select 'clearing' as role, account, currency, sum(amount) as amount from opening_balances
    where debit in ('clearing', 'timing') and currency <> $currency and $follows_a_close
    group by all
),

balances as (
    select
        role, account, currency,
        cast(coalesce(any_value(held.amount), if(role = 'clearing', 0, sum(moved.amount))) as decimal(18, 4)) as at_end,
        cast(at_end - coalesce(sum(moved.amount), 0) as decimal(18, 4)) as at_start,  -- noqa: RF02
        coalesce(sum(moved.value), 0) as posted
    from moved
    full join held using (role, account, currency)  -- noqa: ST07
    group by role, account, currency
),

differences as (
    select
        balances.*, stated.file, stated.line,
        if(balances.at_end = 0, 0, rounded_product(balances.at_end, last_rates.rate, $decimals))
        - if(balances.at_start = 0, 0, rounded_product(balances.at_start, first_rates.rate, $decimals))
        - balances.posted as value
    from balances
    inner join stated on balances.account = stated.account and balances.currency = stated.currency
    left join day_rates as last_rates on balances.currency = last_rates.currency and last_rates.day = $opening_day
    left join day_rates as first_rates on balances.currency = first_rates.currency and first_rates.day = $chain_eve
    where stated.role = 'clearing' and (balances.role <> 'clearing' or stated.is_known)
)

select
    role as debit,
    'exchange_differences' as credit,
    0 as amount,
    currency, value, account, file, line,
    'Revaluation of ' || currency || ' at ' || account as description
from differences
where value is distinct from 0
