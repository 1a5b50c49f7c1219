-- One row for each account, currency and day on which the published movements are not the cash as it was read.
with as_read as (
    select account, currency, account_day, money_in - money_out as net from cash_by_day
),

published as (
    select
        account,
        currency,
        account_day,
        sum(amount) as net
    from movement_totals
    where moves_balance
    group by all
)

select
    concat_ws(' ', account, currency, account_day) as subject,  -- noqa: RF02
    as_read.net as expected,
    published.net as found
from as_read
full join published using (account, currency, account_day)  -- noqa: ST07
where as_read.net is distinct from published.net
