-- One row for each currency in which the open debts, or the unapplied receipts, are not the balance of their account.
-- The one side is each invoice and receipt as it stands at the end. The other is the opening and all that was posted.
with sides as (
    select role, currency, amount as still_open, 0 as posted from open_items
    where day = $closing_day
    union all
    select role, currency, 0, amount from postings
    where role in ('receivables', 'unapplied')
)

select role || ' in ' || currency as subject, sum(still_open) as expected, sum(posted) as found
from sides
group by role, currency
having expected <> found
