-- One row for each currency in which what is owed on Stripe's invoices, or the customers' credit, is not the balance of
-- its account. The one side is each invoice and customer at the end. The other is the opening and all that was posted.
with sides as (
    select 'stripe_receivables' as role, currency, owed as still_open, 0 as posted from stripe_debts
    where day = $closing_day
    union all
    select 'stripe_credit', currency, -amount, 0 from stripe_credit_held
    where day = $closing_day
    union all
    select role, currency, 0, amount from postings
    where role in ('stripe_receivables', 'stripe_credit')
)

select role || ' in ' || currency as subject, sum(still_open) as expected, sum(posted) as found
from sides
group by role, currency
having expected <> found
