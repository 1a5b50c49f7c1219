-- One row for each of Stripe's invoices on which something is owed on a day on which the books open or close, at that
-- day's rate, or else at its own.
with changes as not materialized (
    select invoice, day, amount from stripe_events
    union all
    select invoice, day, -settles from stripe_money
    union all
    select invoice, day, -amount from stripe_bank_money
),

by_invoice as (
    select
        invoice,
        sum(amount) filter (day <= $chain_eve) as at_chain_start,
        sum(amount) filter (day <= $first_opening_day) as at_opening,
        sum(amount) filter (day <= $closing_day) as at_closing
    from changes
    group by invoice
    having at_chain_start <> 0 or at_opening <> 0 or at_closing <> 0
),

debts as (
    select distinct
        invoice,
        unnest([$chain_eve, $first_opening_day, $closing_day]) as day,
        cast(unnest([at_chain_start, at_opening, at_closing]) as decimal(18, 4)) as owed
    from by_invoice
)

select
    documents.*,
    debts.day,
    debts.owed,
    coalesce(
        rounded_product(debts.owed, day_rates.rate, $decimals),
        pro_rata(documents.value, debts.owed, documents.total, $decimals)
    ) as owed_value
from stripe_documents as documents
inner join debts on documents.id = debts.invoice
left join day_rates on documents.currency = day_rates.currency and debts.day = day_rates.day
where debts.owed <> 0
