-- One row for each account, currency and day of the period on which the postings are not the cash as it was read.
with sides as (
    select account, currency, account_day as day, money_in - money_out as as_read, 0 as posted from cash_by_day
    where account_day between $first_day and $last_day
    union all
    select account, currency, day, 0, amount from postings
    where role in ('bank', 'clearing') and kind <> 'opening' and not is_prior
)

select concat_ws(' ', account, currency, day) as subject, sum(as_read) as expected, sum(posted) as found
from sides
group by account, currency, day
having expected <> found
