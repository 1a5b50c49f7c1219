-- One row if what the schedule has still to earn after the period is not the balance of deferred revenue: its opening,
-- and all that was posted.
with sides as (
    select earned as to_earn, 0 as posted from schedule
    where starts > $closing_day
    union all
    select 0, -value from postings
    where role = 'deferred'
)

select 'deferred revenue' as subject, sum(to_earn) as expected, sum(posted) as found
from sides
having expected <> found
