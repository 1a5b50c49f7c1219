-- One row for each account and currency whose money may belong to an invoice, and is on none.
-- A charge may if Stripe describes it so, or if no export is left and its customer has had invoices.
-- Money that goes back may if it does not say from which charge.
with exported as (
    select account, max(issued) as last_day, bool_and(is_put_away) as is_put_away from stripe_invoices
    group by account
),

money as (
    select
        cash.*, company_day(cash.date) as day, cash.kind in $outgoing_kinds as goes_back,
        exported.is_put_away and company_day(cash.date) > exported.last_day as is_after_all_invoices
    from cash
    inner join exported on cash.account = exported.account
    anti join invoiced_charges on cash.sale_id = invoiced_charges.charge
    where
        cash.kind in $revenue_kinds
        and (
            company_day(cash.date) between $first_day and $last_day
            or cash.id in (select changed_invoicing.id from changed_invoicing)
        )
)

select
    goes_back, sale_id = id as names_no_charge, account, currency, count(*) as row_count, sum(amount) as amount,
    min(day) as first_day, min_by(file || ':' || line, (day, line)) as location
from money
where
    case
        when goes_back then sale_id = id
        when amount <= 0 then false
        else
            regexp_matches(text, '^(Subscription (creation|update)|Payment for [Ii]nvoice)')
            or (is_after_all_invoices and party_id in (select stripe_invoices.customer_id from stripe_invoices))
    end
group by goes_back, names_no_charge, account, currency
