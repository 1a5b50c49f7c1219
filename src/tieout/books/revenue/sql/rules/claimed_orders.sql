-- One row for each order that a refund, a chargeback or other money going out names.
-- It is included when it is eligible and has a captured payment, since the first of those always counts.
with claims as materialized (
    select distinct order_id
    from movements
    where kind in $outgoing_kinds and not is_direct
),

with_cash as (
    select distinct payments.order_id
    from payments
    semi join claims on payments.order_id = claims.order_id
    where payments.status = 'captured'
)

select
    order_verdicts.order_id,
    order_verdicts.order_key,
    order_verdicts.owner_key,
    order_verdicts.verdict,
    with_cash.order_id is not null as has_captured_payment
from order_verdicts
semi join claims on order_verdicts.order_id = claims.order_id
left join with_cash on order_verdicts.order_id = with_cash.order_id
