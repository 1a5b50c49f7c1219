-- One row for each movement on an order of our own table that is collected, refunded, or cash that was set aside.
-- A lost chargeback reduces what was collected. A refund is shown apart.
-- Revenue waits until an order is paid in full, but a part payment on an open one is collected all the same.
with cash as (
    select
        *,
        case
            when disposition = 'counted' then 'collected'
            when disposition <> 'not_captured' then 'set_aside'
        end as usual_heading,
        case when disposition = 'order_not_paid' then 'collected' end as heading_if_open
    from ledger_payments
    union all
    select
        *,
        case when disposition = 'counted' then 'collected' end,
        case when disposition = 'order_not_included' and status = 'won_by_customer' then 'collected' end
    from ledger_chargebacks
    union all
    select
        *,
        case when disposition = 'counted' then 'refunded' end,
        case
            when
                disposition = 'order_not_paid'
                and coalesce(status, '') not in ('failed', 'cancelled', 'rejected', 'voided', 'pending')
                then 'refunded'
        end
    from ledger_refunds
),

part_paid as (
    select distinct order_id
    from uncounted_payments
    where disposition = 'order_not_paid'
),

headed as (
    select
        cash.*,
        linked_orders.placement,
        linked_orders.customer_id,
        coalesce(
            case
                when linked_orders.heading is not null and part_paid.order_id is not null then cash.heading_if_open
            end,
            cash.usual_heading
        ) as heading
    from cash
    inner join linked_orders on cash.order_id = linked_orders.order_id
    left join part_paid on cash.order_id = part_paid.order_id
)

select
    placement,
    heading,
    order_id as number,
    customer_id as customer,
    case when heading = 'refunded' then shown_amount else amount end as amount,
    currency,
    day,
    file || ':' || line as location,
    case when heading = 'refunded' then shown_value else value end as value,
    line as entry_order
from headed
where heading is not null
