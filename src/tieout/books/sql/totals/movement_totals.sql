-- One row for each account, currency, kind and day of the entries, read back from the published file.
select
    account,
    currency,
    kind,
    day,
    account_day,
    is_in_period,
    moves_balance,
    value is null as lacks_rate,
    count(*) as row_count,
    sum(amount) as amount,
    coalesce(sum(value), 0) as value
from saved_movements
group by all
