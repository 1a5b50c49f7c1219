-- One row for each row of the period that the audit accounts for by name: every chargeback, and the captured cash and
-- refunds that were not counted.
select *
from ledger
where
    disposition not in ('counted', 'not_captured', 'outside_period')
    or (source = 'chargebacks' and disposition = 'counted')
