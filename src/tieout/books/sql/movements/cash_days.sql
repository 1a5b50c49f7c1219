-- One row for each currency and day that such a movement may need a rate for. Two zones differ by a day at most.
select distinct
    cash_by_day.currency,
    cash_by_day.account_day + shifts.days as day
from cash_by_day
cross join (values (-1), (0), (1)) as shifts (days)
