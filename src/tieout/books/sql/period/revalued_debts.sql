-- One row for each currency in which the debts or the unapplied receipts stand in the books at another value than the
-- closing rate gives them, or at one that is not known.
-- The package does this by itself, so it is in no journal.
with sides as (
    select debit as role, currency, -value as value from opening_balances
    union all
    select role, currency, -value from carried_totals
    where part <> 'earlier'
    union all
    select role, currency, -value from opening_differences
    where was_signed
    union all
    select role, currency, value from valued_open_items
    where day = $closing_day
)

select
    $closing_day as day,
    role as debit,
    'exchange_differences' as credit,
    0 as amount,
    currency,
    cast(if(count(value) = count(*), sum(value), null) as decimal(18, 4)) as value,
    'revaluations' as kind,
    'To the closing rate' as description
from sides
where role in ('receivables', 'unapplied')
group by role, currency
having count(sides.value) < count(*) or sum(sides.value) <> 0
