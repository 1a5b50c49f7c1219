-- One row for each table, disposition, currency and rate in the ledger.
select
    source,
    disposition,
    currency,
    usd_rate,
    count(*) as row_count,
    sum(line) as line_sum,
    sum(amount) as amount,
    sum(usd) as usd
from ledger
group by all
