-- One row for each entry that moved an account's balance, by `net`, on the account's own day.
-- Stored as a view.
with given as not materialized (
    select *, false as is_implied from taken_entries
    where moves_balance
    union all by name
    select *, true as is_implied from implied_payouts
)

select
    * exclude (fee),
    coalesce(fee, 0) as fee,
    amount - coalesce(fee, 0) as net,
    coalesce(party_name, party_email) as party,
    cast(left(coalesce(date, sale_date), 10) as date) as account_day
from given
