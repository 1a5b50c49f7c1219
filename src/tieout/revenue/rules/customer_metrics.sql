-- One row for each canonical customer, with revenue or without. Every figure is a sum of the ledger's cents.
with money as (
    select
        canonical_customer_id,
        sum(case when source = 'payments' then usd else 0 end) as gross,
        sum(case when source = 'refunds' then usd else 0 end) as refunded,
        sum(case when source = 'chargebacks' then usd else 0 end) as charged_back
    from ledger
    where disposition = 'counted'
    group by canonical_customer_id
),

order_counts as (
    select
        canonical_customer_id,
        count(*) as order_count
    from included_orders
    where is_in_period
    group by canonical_customer_id
),

figures as (
    select
        canonical_customers.canonical_customer_id,
        canonical_customers.name,
        canonical_customers.region,
        coalesce(order_counts.order_count, 0) as order_count,
        coalesce(money.gross, 0) as gross_revenue_usd,
        coalesce(money.refunded, 0) as refund_amount_usd,
        coalesce(money.charged_back, 0) as chargeback_amount_usd,
        coalesce(money.gross - money.refunded - money.charged_back, 0) as net_revenue_usd
    from canonical_customers
    left join money on canonical_customers.canonical_customer_id = money.canonical_customer_id
    left join order_counts on canonical_customers.canonical_customer_id = order_counts.canonical_customer_id
)

select
    *,
    case
        when net_revenue_usd >= $platinum then 'platinum'
        when net_revenue_usd >= $gold then 'gold'
        when net_revenue_usd > 0 then 'silver'
        when net_revenue_usd = 0 then 'dormant'
        else 'negative'
    end as segment
from figures
