-- One row for each of Stripe's invoices of the period whose tax in the published postings is not what it states.
with sides as (
    select id, tax as stated, 0 as posted from stripe_invoices
    where is_posted and issued between $opening_day + 1 and $closing_day and tax <> 0
    union all
    select id, 0, amount from posting_pairs
    where kind = 'stripe_invoices' and credit = 'tax' and not is_prior
)

select id as subject, sum(stated) as expected, sum(posted) as found
from sides
group by id
having expected <> found
