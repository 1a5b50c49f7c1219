-- One row for each order that is refunded or charged back beyond what it captured, with the excess.
-- It is compared in its own currency where all its rows share one, so that a moving rate is no excess.
-- An order with no payment here is one whose charge a processor's export lacks, and its import has said so.
with deducted as (
    select order_key
    from ledger
    where kind in $deducted_kinds and disposition = 'counted' and is_in_period
),

balances as (
    select
        ledger.order_key,
        min(ledger.currency) as currency,
        min(ledger.currency) = max(ledger.currency) as is_one_currency,
        count(ledger.value) = count(*) as has_rates,
        -sum(ledger.amount) as amount,
        -sum(ledger.value) as value
    from ledger
    semi join deducted on ledger.order_key = deducted.order_key
    where ledger.disposition = 'counted' and ledger.kind in $revenue_kinds
    group by ledger.order_key
    having count(case when ledger.kind not in $deducted_kinds then 1 end) > 0
)

select
    'orders' as subject,
    orders.file,
    orders.line,
    orders.id,
    orders.id as order_id,
    case when balances.is_one_currency then balances.amount else balances.value end as amount,
    case when balances.is_one_currency then balances.currency else $currency end as currency,
    case when balances.has_rates then balances.value end as value,
    cast(null as varchar) as detail
from $sales as orders
inner join balances on orders.row_order = balances.order_key
where case when balances.is_one_currency then balances.amount > 0 else balances.has_rates and balances.value > 0 end
