-- One row for each currency and day on which the books may value a document or a balance, with one unit of it.
with currencies as (
    select currency from source_invoices
    union
    select currency from source_advances
    union
    select currency from cash_by_day
    union
    select currency from stated
    union
    select currency from stripe_rate_days
    union
    select currency from brought_forward
),

days as (
    select currency, issued as day from source_invoices
    union
    select currency, day from stripe_rate_days
    union
    select currency, unnest([day, coalesce(applied_on, day)]) from advances_in_package
    union
    select currency, company_day(date) from shop_rows
    where why_left is not null
    union
    select currency, day from source_orders
    where amount = 0
    union
    select currency, unnest([$chain_eve, $first_opening_day, $opening_day, $closing_day]) from currencies
)

select currency, day, cast(1 as decimal(18, 4)) as amount from days
