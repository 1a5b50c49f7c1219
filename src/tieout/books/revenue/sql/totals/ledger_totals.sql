-- One row for each kind, disposition, currency, day and rate in the ledger.
select
    kind,
    disposition,
    is_in_period,
    currency,
    day,
    rate,
    rate_day,
    count(*) as row_count,
    sum(line) as line_sum,
    sum(shown_amount) as shown_amount,
    sum(shown_value) as shown_value
from ledger
group by all
