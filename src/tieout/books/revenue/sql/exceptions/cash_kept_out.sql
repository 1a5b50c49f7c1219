-- One row for each order that is kept out of revenue, with the money that came in on it in the period, less what went
-- back. So a payment that was refunded in full leaves nothing at stake.
select
    'kept out ' || coalesce(likely_orders.likely_order_id, uncounted.order_id) as exception_id,
    min(uncounted.currency) as currency,
    min(uncounted.currency) = max(uncounted.currency) as is_one_currency,
    count(case when uncounted.kind not in $deducted_kinds then 1 end) > 0 as has_payments,
    abs(sum(uncounted.amount)) as amount,
    case when count(uncounted.value) = count(*) then abs(sum(uncounted.value)) end as value
from uncounted
left join likely_orders on uncounted.order_id = likely_orders.order_id
where uncounted.order_id is not null and uncounted.kind in $revenue_kinds and $has_moved_money
group by all
