-- One row if what the schedule has still to earn after the period is not the balance of deferred revenue: its opening,
-- and all that was posted. What only the ledger had at the start is in no schedule.
with sides as (
    select earned as to_earn, 0 as posted from schedule
    where starts > $closing_day
    union all
    select -value, 0 from opened_by_ledger
    where debit = 'deferred'
    union all
    select -value, 0 from deferred_only_in_ledger
    union all
    select -value, 0 from signed_pairs
    where rule = 'opened_by_ledger' and debit = 'deferred'
    union all
    select 0, -value from postings
    where role = 'deferred'
)

select 'deferred revenue' as subject, sum(to_earn) as expected, sum(posted) as found
from sides
having expected <> found
