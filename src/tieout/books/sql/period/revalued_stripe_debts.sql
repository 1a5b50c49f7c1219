-- One row for each currency in which the debts on Stripe's invoices, or the customers' credit, stand in the books at
-- another value than the closing rate gives them. It takes in what was gained or lost on those that were paid.
with pairs as not materialized (
    select * from rule_pairs
    where day between $first_day and $last_day and rule in ('invoices_at_stripe', 'invoice_charges', 'bank_lines')
    union all by name
    select * from prior_pairs
    union all by name
    select * from opening_balances
    union all by name
    select * from catch_up_pairs
),

sides as not materialized (
    select
        unnest([debit, credit]) as role,
        unnest([currency, coalesce(credit_currency, currency)]) as currency,
        unnest([-value, value]) as value
    from pairs
    union all
    select 'stripe_receivables', currency, owed_value from stripe_debts
    where day = $closing_day
    union all
    select 'stripe_credit', currency, -value from stripe_credit_held
    where day = $closing_day
)

select
    $closing_day as day,
    role as debit,
    'exchange_differences' as credit,
    0 as amount,
    currency,
    cast(sum(value) as decimal(18, 4)) as value,
    'revaluations' as kind,
    (select min(stripe_documents.account) from stripe_documents) as journal,
    'Change of rates on invoices' as description
from sides
where role in ('stripe_receivables', 'stripe_credit')
group by role, currency
having sum(sides.value) <> 0
