-- One row for each counted payment below zero. It is counted as written.
-- From a processor, that is how a later failure or reduction comes.
select
    *,
    cast(null as varchar) as detail
from ledger_payments
where disposition = 'counted' and is_in_period and shown_amount < 0 and not is_processor_record
