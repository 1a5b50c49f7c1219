-- One row for each counted movement whose rate is more than five days old, in a table of daily rates.
select
    *,
    cast(rate_day as varchar) as detail
from ledger
where $has_daily_rates and disposition = 'counted' and is_in_period and rate_day + 5 < day
