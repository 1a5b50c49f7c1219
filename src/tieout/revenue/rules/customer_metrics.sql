-- One row for each canonical customer, with revenue or without. Every figure is a sum of the ledger's cents.
with earned as (
    select
        customer_place,
        count(gross) as order_count,
        sum(gross) as gross
    from included_orders
    group by customer_place
),

deducted as (
    select
        customer_place,
        sum(case when source = 'refunds' then usd end) as refunds,
        sum(case when source = 'chargebacks' then usd end) as chargebacks
    from ledger
    where source <> 'payments' and disposition = 'counted'
    group by customer_place
),

figures as (
    select
        canonical_customers.*,
        coalesce(earned.order_count, 0) as order_count,
        coalesce(earned.gross, 0) as gross_revenue_usd,
        coalesce(deducted.refunds, 0) as refund_amount_usd,
        coalesce(deducted.chargebacks, 0) as chargeback_amount_usd
    from canonical_customers
    left join earned on canonical_customers.customer_place = earned.customer_place
    left join deducted on canonical_customers.customer_place = deducted.customer_place
)

select
    *,
    gross_revenue_usd - refund_amount_usd - chargeback_amount_usd as net_revenue_usd,
    case
        when net_revenue_usd >= $platinum then 'platinum'
        when net_revenue_usd >= $gold then 'gold'
        when net_revenue_usd > 0 then 'silver'
        when net_revenue_usd = 0 then 'dormant'
        else 'negative'
    end as segment
from figures
