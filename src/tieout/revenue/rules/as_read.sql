-- One row for each table, currency, day, status and direction of the money as it was loaded. No rule has touched it.
with money as (
    select 'payments'::term as source, line, currency, day, status, amount, false as is_reversal from payments
    union all
    select 'refunds'::term as source, line, currency, day, status, amount, is_reversal from refunds
    union all
    select 'chargebacks'::term as source, line, currency, day, status, amount, is_reversal from chargebacks
)

select
    source,
    currency,
    day,
    status,
    coalesce(is_reversal, false) as is_reversal,
    amount < 0 as is_negative,
    count(*) as row_count,
    sum(line) as line_sum,
    sum(amount) as amount
from money
group by all
