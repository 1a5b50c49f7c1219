-- One row for each included order: one that is paid and has a counted payment, in this period or another.
-- Its gross is that of this period, and null when it has no payment in it.
select
    order_place,
    max(customer_place) as customer_place,
    sum(case when disposition = 'counted' then usd end) as gross,
    sum(amount) <> max(order_amount) as is_unlike_its_amount
from ledger
where source = 'payments' and coalesce(disposition_in_own_period, disposition) = 'counted'
group by order_place
