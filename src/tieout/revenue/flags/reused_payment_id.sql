-- Counted payments of the period whose id is also on another counted payment.
with counted as not materialized (
    select *
    from ledger
    where source = 'payments' and coalesce(disposition_in_own_period, disposition) = 'counted'
),

reused as (
    select id
    from counted
    group by id
    having count(*) > 1
)

select
    counted.*,
    cast(null as varchar) as detail
from counted
semi join reused on counted.id = reused.id
where counted.disposition = 'counted'
