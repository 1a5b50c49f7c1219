-- One row for each canonical customer, with revenue or without. Every figure is a sum of the ledger's rounded values.
-- Stored as sums by key.
with earned as (
    select
        customer_key,
        count(*) as payment_count,
        sum(shown_value) as total
    from ledger_payments
    where disposition = 'counted' and is_in_period
    group by customer_key
),

-- An order counts once, however many payments it has in the period.
later_payments as (
    select
        customer_key,
        sum(payments_in_period - 1) as payment_count
    from unevenly_paid_orders
    where payments_in_period > 1
    group by customer_key
),

refunded as (
    select
        customer_key,
        sum(shown_value) as total
    from ledger_refunds
    where disposition = 'counted' and is_in_period
    group by customer_key
),

charged_back as (
    select
        customer_key,
        sum(shown_value) as total
    from ledger_chargebacks
    where disposition = 'counted' and is_in_period
    group by customer_key
),

figures as (
    select
        canonical_customers.*,
        cast(coalesce(earned.payment_count, 0) - coalesce(later_payments.payment_count, 0) as bigint) as order_count,
        coalesce(earned.total, 0) as gross_revenue,
        coalesce(refunded.total, 0) as refund_amount,
        coalesce(charged_back.total, 0) as chargeback_amount
    from canonical_customers
    left join earned on canonical_customers.customer_key = earned.customer_key
    left join later_payments on canonical_customers.customer_key = later_payments.customer_key
    left join refunded on canonical_customers.customer_key = refunded.customer_key
    left join charged_back on canonical_customers.customer_key = charged_back.customer_key
)

select
    *,
    gross_revenue - refund_amount - chargeback_amount as net_revenue,
    case
        when net_revenue >= $platinum then 'platinum'
        when net_revenue >= $gold then 'gold'
        when net_revenue > 0 then 'silver'
        when net_revenue = 0 then 'dormant'
        else 'negative'
    end as segment
from figures
