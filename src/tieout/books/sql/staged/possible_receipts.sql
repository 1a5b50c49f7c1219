-- One row for each line at the bank, and each entry of a processor's sale whose words have an invoice's digits.
-- Where the settings say that takings are invoiced, an invoice's amount is enough.
-- A shop has far more payments than Python should see. Each is in the currency that was charged, as its invoice is.
-- Money on one of Stripe's invoices is none of these, unless the package has that invoice too.
-- Stored as a view.
with of_processors as not materialized (
    select cash.* replace (coalesce(invoiced_charges.number_in_package, cash.reference) as reference) from cash
    left join invoiced_charges on cash.sale_id = invoiced_charges.charge
    where
        cash.kind in $revenue_kinds and if(cash.kind in $outgoing_kinds, -cash.amount, cash.amount) > 0
        and (invoiced_charges.charge is null or invoiced_charges.number_in_package is not null)
),

quoted as (
    select
        sale_id,
        unnest(regexp_extract_all(concat_ws(' ', text, reference), '[0-9]+')) as digits
    from of_processors
    where exists (select 1 from source_invoices)
),

of_invoices as (
    select
        unnest([regexp_extract(number, '([0-9]+)[^0-9]*$$', 1), regexp_replace(number, '[^0-9]', '', 'g')]) as digits
    from source_invoices
),

quoting_sales as (
    select quoted.sale_id from quoted
    semi join of_invoices on ltrim(quoted.digits, '0') = ltrim(of_invoices.digits, '0')
    union all
    select of_processors.sale_id from of_processors
    semi join source_invoices
        on
            coalesce(of_processors.charged_amount, of_processors.amount) = source_invoices.total
            and coalesce(of_processors.charged_currency, of_processors.currency) = source_invoices.currency
    where $takings_are_said_invoiced and of_processors.party is not null  -- noqa: RF02
),

chosen as (
    select cash.* replace (null as sale_id), cash.account_day as day from cash
    anti join stripe_receipts on cash.account = stripe_receipts.account and cash.id = stripe_receipts.id
    where cash.kind = 'bank_lines' and cash.amount <> 0
    union all
    select of_processors.*, company_day(coalesce(of_processors.date, of_processors.sale_date)) as day
    from of_processors
    semi join quoting_sales on of_processors.sale_id = quoting_sales.sale_id
)

select
    account,
    if(sale_id is null, id, concat_ws(' ', kind, id)) as id,
    day,
    coalesce(charged_amount, amount) as amount,
    coalesce(charged_currency, currency) as currency,
    coalesce(party, '') as payer,
    coalesce(party_account, '') as payer_account,
    coalesce(text, '') as text,
    coalesce(reference, '') as reference,
    coalesce(is_reversal, false) as is_reversal,
    sale_id,
    file || ':' || line as location
from chosen
