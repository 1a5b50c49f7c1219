-- One row if the signed closes' own figures, with this close's prior periods, are not the net revenue of their days:
-- that of today's ledger, and of the rows that stay as they were signed.
with reported as (
    select $signed_net + coalesce(sum(value), 0) as net
    from prior_changes
    where kind in $revenue_kinds and not is_left_out
),

of_their_days as (
    select coalesce(sum(value), 0) as net
    from (
        select value from ledger
        where disposition = 'counted' and day between greatest($first_signed_day, $horizon) and $last_signed_day
        union all
        select value from rows_today
        where disposition = 'counted' and day < $horizon
        union all
        select value from resting_rows
        where disposition = 'counted'
        union all
        select value from vanished_rows
        where disposition = 'counted'
    ) as revenue
)

select
    'net revenue of the signed periods' as subject,
    of_their_days.net as expected,
    reported.net as found
from reported
inner join of_their_days on reported.net <> of_their_days.net
