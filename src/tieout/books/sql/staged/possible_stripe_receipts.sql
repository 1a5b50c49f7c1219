-- One row for each line at the bank and each of Stripe's invoices with no charge that it could pay: it is for what is
-- due, and either has the invoice's number or comes between the invoice and a week after Stripe calls it paid.
-- The second kind yields to an invoice of the package. The likeliest come first.
with uncharged as (
    select stripe_invoices.*, company_day(stripe_invoices.paid_at) as paid_on from stripe_invoices
    anti join cash on stripe_invoices.charge = cash.sale_id
    where stripe_invoices.is_posted and stripe_invoices.due > 0 and stripe_invoices.status <> 'void'
),

lines as (
    select account, id, amount, currency, account_day as day, concat_ws(' ', party, text, reference) as words from cash
    where kind = 'bank_lines' and amount > 0
),

in_package as (select distinct total, currency from source_invoices)

select
    lines.account, lines.id, uncharged.id as invoice, uncharged.number, uncharged.customer, lines.words,
    contains(upper(lines.words), upper(uncharged.number)) as may_quote_it,
    uncharged.status = 'paid' and uncharged.charge is null and in_package.total is null
    and lines.day between uncharged.issued and uncharged.paid_on + 7 as is_in_time
from uncharged
inner join lines on uncharged.due = lines.amount and uncharged.currency = lines.currency
left join in_package on lines.amount = in_package.total and lines.currency = in_package.currency
where may_quote_it or is_in_time
order by not may_quote_it, abs(lines.day - coalesce(uncharged.paid_on, uncharged.issued)), lines.day, invoice, lines.id
