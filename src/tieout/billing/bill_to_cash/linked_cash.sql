-- One row for each movement on an order of our own table that is collected, refunded, or cash that was set aside.
-- It covers all dates. A lost chargeback reduces what was collected, and a refund is shown apart.
-- Revenue waits until an order is paid in full, but a part payment on an open one is collected all the same.
with part_paid as (
    select linked_orders.order_id
    from linked_orders
    semi join ledger_payments
        on linked_orders.order_id = ledger_payments.order_id and ledger_payments.disposition = 'order_not_paid'
    where linked_orders.heading is not null
),

cash as (
    select
        ledger.*,
        linked_orders.placement,
        linked_orders.customer_id,
        ledger.disposition = 'counted' or part_paid.order_id is not null and case ledger.kind
            when $payments then ledger.disposition = 'order_not_paid'
            when $chargebacks then ledger.disposition = 'order_not_included' and ledger.status = 'won_by_customer'
            when $refunds
                then
                    ledger.disposition = 'order_not_paid'
                    and coalesce(ledger.status, '') not in ('failed', 'cancelled', 'rejected', 'voided', 'pending')
        end as is_taken
    from ledger
    inner join linked_orders on ledger.order_id = linked_orders.order_id
    left join part_paid on ledger.order_id = part_paid.order_id
    where ledger.kind in ($payments, $refunds, $chargebacks)
)

select
    placement,
    case when kind = $refunds then 'refunded' when is_taken then 'collected' else 'set_aside' end as heading,
    order_id as number,
    customer_id as customer,
    case when kind = $refunds then shown_amount else amount end as amount,
    currency,
    day,
    file || ':' || line as location,
    case when kind = $refunds then shown_value else value end as value,
    line as share_order
from cash
where is_taken or (kind = $payments and disposition <> 'not_captured')
