-- One row for each account and currency with charges in the period that look as if they pay an invoice which is later
-- than any that was exported: Stripe describes them so, or there is no export and their customer has had invoices.
with exported as (
    select account, max(issued) as last_day, bool_and(is_put_away) as is_put_away from stripe_invoices
    group by account
),

charges as (
    select cash.*, exported.is_put_away, company_day(cash.date) as day from cash
    inner join exported on cash.account = exported.account
    where
        cash.kind in $revenue_kinds and cash.kind not in $outgoing_kinds and cash.amount > 0
        and company_day(cash.date) between greatest(exported.last_day + 1, $first_day) and $last_day
)

select
    charges.account, charges.currency, count(*) as charge_count, sum(charges.amount) as amount,
    min(charges.day) as first_day, min_by(charges.file || ':' || charges.line, (charges.day, charges.line)) as location
from charges
anti join invoiced_charges on charges.sale_id = invoiced_charges.charge
where
    regexp_matches(charges.text, '^(Subscription (creation|update)|Payment for [Ii]nvoice)')
    or (charges.is_put_away and charges.party_id in (select stripe_invoices.customer_id from stripe_invoices))
group by charges.account, charges.currency
order by charges.account, charges.currency
