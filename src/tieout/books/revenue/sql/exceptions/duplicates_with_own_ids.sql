-- One row for each listed order's duplicates in the period, and one for those outside it, that would count if payments
-- were told apart by their ids. Those of all other orders stand together, with no order.
with released as (
    select file, line from duplicates
    where has_own_id
),

with_own_ids as (
    select ledger_payments.*
    from ledger_payments
    semi join released on ledger_payments.file = released.file and ledger_payments.line = released.line
),

orders_that_count as (
    select order_verdicts.order_key
    from order_verdicts
    semi join with_own_ids on order_verdicts.order_key = with_own_ids.order_key
    where order_verdicts.verdict = 'eligible'
)

select
    order_cash.order_id,
    with_own_ids.is_in_period,
    count(*) as row_count,
    count(*) - count(with_own_ids.shown_value) as rows_without_rate,
    coalesce(sum(with_own_ids.shown_value), 0) as value
from with_own_ids
semi join orders_that_count on with_own_ids.order_key = orders_that_count.order_key
left join order_cash on with_own_ids.order_id = order_cash.order_id
group by all
