-- One row for each rate, with the days on which it may be used: from its own, until it is too old.
-- A rate with no day holds for every day.
select
    currency,
    rate,
    day as rate_day,
    coalesce(day, date '0001-01-01') as first_day,
    coalesce(day + $max_age_days, date '9999-12-31') as last_day
from rates
