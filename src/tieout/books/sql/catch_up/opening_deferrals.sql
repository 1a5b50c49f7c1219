-- One row for each service of which some is still deferred when the books open. A ledger that defers nothing has it
-- all in sales.
select
    earned_in as debit,
    'deferred' as credit,
    closing as amount,
    $currency as currency,
    closing as value,
    if(journal = $deferral_journal, null, journal) as account,
    invoice as id, file, line,
    'Deferred revenue at the start' as description
from schedule
where ends = $first_opening_day and closing <> 0
