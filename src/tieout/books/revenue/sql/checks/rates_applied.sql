-- One row for each currency and day whose rate in the ledger is not the one that a second look-up finds.
select distinct
    concat_ws(' ', 'the rate of', ledger_totals.currency, ledger_totals.day) as subject,
    worth_as_read.rate as expected,
    ledger_totals.rate as found
from ledger_totals
inner join worth_as_read
    on
        ledger_totals.kind = worth_as_read.kind
        and ledger_totals.currency = worth_as_read.currency
        and ledger_totals.day is not distinct from worth_as_read.day
where ledger_totals.rate is distinct from worth_as_read.rate
