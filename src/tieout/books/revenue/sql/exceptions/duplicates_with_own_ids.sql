-- One row for each duplicate, on any date, that would count if payments were told apart by their ids.
with released as (
    select * from duplicates
    where has_own_id
),

with_own_ids as (
    select ledger_payments.*
    from ledger_payments
    semi join released on ledger_payments.file = released.file and ledger_payments.line = released.line
),

orders_that_count as (
    select ledger_payments.order_key
    from ledger_payments
    semi join with_own_ids on ledger_payments.order_key = with_own_ids.order_key
    where ledger_payments.disposition = 'counted'
)

select
    with_own_ids.order_id,
    with_own_ids.is_in_period,
    with_own_ids.shown_value as value
from with_own_ids
semi join orders_that_count on with_own_ids.order_key = orders_that_count.order_key
