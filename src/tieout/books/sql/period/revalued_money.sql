-- One row for each foreign balance of money that stands in the books at another value than the closing rate gives it:
-- at a bank or a processor, in its reserve, and for each payout or transfer on its way. One that is nil has no value.
-- A balance that no file states is left as it is. The package revalues its own bank accounts, so those have no journal.
with sides as (
    select debit as role, account, item, currency, amount, value, file, line from opening_balances
    union all
    select role, account, null, currency, amount, value, file, line from opening_differences
    where was_signed
    union all
    select role, account, item, currency, amount, value, file, line from carried_totals
    where part <> 'earlier'
    union all
    select
        stated.role, totals.account, null, totals.currency, totals.amount, if(totals.lacks_rate, null, totals.value),
        stated.file, stated.line
    from movement_totals as totals
    inner join stated on totals.account = stated.account and totals.currency = stated.currency
    where totals.moves_balance and totals.account_day between $first_day and $last_day
),

-- An item in transit that has two currencies has been changed from the one to the other, and so has arrived.
balances as (
    select
        role, item,
        if(role = 'in_transit', null, account) as holder,
        min(currency) filter (currency <> $currency) as foreign_currency,
        cast(if(count(distinct currency) = 1, sum(amount), 0) as decimal(18, 4)) as amount,
        if(count(value) = count(*), sum(value), null) as value,
        arg_min(file, (line, file)) as file,
        min(line) as line
    from sides
    where role in ('bank', 'clearing', 'timing', 'in_transit', 'reserves')
    group by role, item, holder, if(role = 'in_transit', null, currency)
    having foreign_currency is not null
),

-- An item starts with the name of the account that sent it.
owned as (
    select
        balances.* replace (
            if(balances.line is null, stated.file, balances.file) as file, coalesce(balances.line, stated.line) as line
        ),
        stated.account, stated.is_known,
        stated.role = 'clearing' as is_of_a_processor
    from balances
    left join stated on balances.holder = stated.account or starts_with(balances.item, stated.account || ' ')
    qualify row_number() over (
        partition by balances.role, balances.item, balances.holder, balances.foreign_currency
        order by length(stated.account) desc, stated.currency <> balances.foreign_currency
    ) = 1
),

changes as (
    select
        owned.* replace (
            if(owned.amount = 0, 0, rounded_product(owned.amount, day_rates.rate, $decimals)) - owned.value as value
        )
    from owned
    left join day_rates on owned.foreign_currency = day_rates.currency and day_rates.day = $closing_day
    where owned.is_known or owned.role not in ('bank', 'clearing')
)

select
    $closing_day as day,
    role as debit,
    'exchange_differences' as credit,
    0 as amount,
    foreign_currency as currency,
    cast(value as decimal(18, 4)) as value,
    coalesce(holder, account) as account,
    item, file, line,
    if(is_of_a_processor, changes.account, null) as journal,
    'revaluations' as kind,
    foreign_currency || ' to the closing rate' as description
from changes
where changes.value is distinct from 0
