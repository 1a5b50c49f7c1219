-- Counted payments of the period whose id is also on another counted payment.
with counted as (
    select
        ledger.*,
        count(*) over (partition by ledger.id) as uses
    from ledger
    semi join shared_payment_ids on hash(ledger.id) = shared_payment_ids.fingerprint
    where ledger.source = 'payments' and coalesce(ledger.disposition_in_own_period, ledger.disposition) = 'counted'
)

select
    *,
    cast(null as varchar) as detail
from counted
where uses > 1 and disposition = 'counted'
