-- Orders refunded or charged back beyond what they captured: by how much.
-- They are compared in their own currency where all their rows share one, so that a moving rate is no excess.
with deducted as (
    select order_place
    from ledger
    where source <> 'payments' and disposition = 'counted'
),

balances as (
    select
        ledger.order_place,
        min(ledger.currency) as currency,
        min(ledger.currency) = max(ledger.currency) as is_one_currency,
        count(ledger.usd) = count(*) as has_rates,
        sum(case when ledger.source = 'payments' then -ledger.amount else ledger.amount end) as amount,
        sum(case when ledger.source = 'payments' then -ledger.usd else ledger.usd end) as usd
    from ledger
    semi join deducted on ledger.order_place = deducted.order_place
    where coalesce(ledger.disposition_in_own_period, ledger.disposition) = 'counted'
    group by ledger.order_place
)

select
    'orders' as source,
    orders.file,
    orders.line,
    orders.id,
    orders.id as order_id,
    case when balances.is_one_currency then balances.amount else balances.usd end as amount,
    case when balances.is_one_currency then balances.currency else 'USD' end as currency,
    case when balances.has_rates then balances.usd end as usd,
    cast(null as varchar) as detail
from orders
inner join balances on orders.row_order = balances.order_place
where case when balances.is_one_currency then balances.amount > 0 else balances.has_rates and balances.usd > 0 end
