-- One row for each kind, currency, day, status and direction of the movements as their sources state them.
-- No rule has touched these, so the checks hold the ledger against them.
select
    kind,
    currency,
    day,
    status,
    coalesce(is_reversal, false) as is_reversal,
    amount < 0 as is_negative,
    case when settled_amount is not null then settled_currency end as settled_currency,
    settled_amount < 0 as is_settled_negative,
    count(*) as row_count,
    sum(line) as line_sum,
    sum(amount) as amount,
    sum(settled_amount) as settled_amount
from movements_as_read
group by all
