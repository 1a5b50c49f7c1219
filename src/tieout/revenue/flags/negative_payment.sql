-- Captured payments below zero. They are counted as written.
select
    *,
    cast(null as varchar) as detail
from ledger
where source = 'payments' and disposition = 'counted' and amount < 0
