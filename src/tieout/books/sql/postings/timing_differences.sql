-- One row for each entry that its processor dates on another day than the company does, as near midnight.
-- It reaches the clearing account on the processor's day, so that this can be held against the stated balances.
select
    account_day as day,
    'clearing' as debit,
    'timing' as credit,
    amount, currency, value, account, id, file, line,
    'timing_differences' as kind,
    'Across midnight, between time zones' as description
from posted_entries
where cash_role = 'timing'
