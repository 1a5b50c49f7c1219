-- One row for each movement that is no revenue: a fee, a payout, a bank line and so on.
-- A fee falls on the company's day, as its sale does. The others keep their account's.
-- Stored as a view.
with amounts as not materialized (
    select * from cash
    where kind not in $revenue_kinds
    union all
    select * replace ('fees' as kind, -fee as amount, null as party, null as text) from cash
    where fee <> 0
)

select
    *,
    case when kind = 'fees' then company_day(date) else account_day end as day
from amounts
