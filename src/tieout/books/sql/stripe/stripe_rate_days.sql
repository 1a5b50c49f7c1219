-- One row for each currency of Stripe's invoices and each day on which one is raised, or money moves.
with currencies as (
    select distinct currency from stripe_invoices
),

days as (select distinct day from movement_totals)

select distinct currency, issued as day from stripe_invoices
union
select currencies.currency, days.day from currencies cross join days
