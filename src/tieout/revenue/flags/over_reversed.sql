-- Reversals on an order that has had less deducted, in that table and currency, than they give back.
with given_back as (
    select
        source,
        order_place,
        currency
    from ledger
    where source <> 'payments' and coalesce(disposition_in_own_period, disposition) = 'counted'
    group by all
    having sum(amount) < 0
)

select
    ledger.*,
    cast(null as varchar) as detail
from ledger
semi join given_back
    on
        ledger.source = given_back.source
        and ledger.order_place = given_back.order_place
        and ledger.currency = given_back.currency
where ledger.source <> 'payments' and ledger.disposition = 'counted' and ledger.amount < 0
