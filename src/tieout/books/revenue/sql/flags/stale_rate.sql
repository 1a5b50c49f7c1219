-- One row for each counted movement whose rate is older than any holiday, in a table of daily rates.
with stale as (
    select
        currency,
        day
    from ledger_totals
    where $has_daily_rates and disposition = 'counted' and is_in_period and rate_day + $longest_holiday < day
)

select
    ledger.*,
    cast(ledger.rate_day as varchar) as detail
from ledger
semi join stale on ledger.currency = stale.currency and ledger.day = stale.day
where ledger.disposition = 'counted'
