-- One row for each disposition in the ledger that its kind does not declare.
select distinct
    'a disposition of ' || ledger_totals.kind as subject,
    'a declared one' as expected,
    ledger_totals.disposition as found
from ledger_totals
anti join declared_dispositions
    on ledger_totals.kind = declared_dispositions.kind and ledger_totals.disposition = declared_dispositions.disposition
