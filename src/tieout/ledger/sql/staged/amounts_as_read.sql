-- One row for each kind, currency, day, status and direction of the movements as their sources state them.
-- No rule has touched these, so the checks hold the ledger against them.
select
    kind,
    currency,
    day,
    status,
    coalesce(is_reversal, false) as is_reversal,
    amount < 0 as is_negative,
    count(*) as row_count,
    sum(line) as line_sum,
    sum(amount) as amount
from settled_movements
group by all
