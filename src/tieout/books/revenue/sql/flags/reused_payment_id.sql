-- One row for each counted payment of the period whose id is also on another counted payment.
with counted as (
    select
        payments.*,
        count(*) over (partition by payments.id) as uses
    from ledger_payments as payments
    semi join shared_ids on payments.kind = shared_ids.subject and payments.id = shared_ids.id
    where payments.disposition = 'counted'
)

select
    *,
    cast(null as varchar) as detail
from counted
where uses > 1 and is_in_period
