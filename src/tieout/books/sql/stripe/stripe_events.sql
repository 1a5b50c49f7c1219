-- One row for each change to what is owed on one of Stripe's invoices, other than money, up to the period's end.
-- `role` is the other account, and `amount` and `value` have their tax in them.
-- Stored as a view.
with balance_used as not materialized (
    select
        *,
        case
            when currency = $currency then applied
            else coalesce(pro_rata(value, applied, total, $decimals), rounded_product(applied, rate, $decimals))
        end as applied_value
    from stripe_documents
    where applied <> 0
),

events as not materialized (
    select
        id as invoice, issued as day, 'sales' as role, 'stripe_invoices' as kind, 'Invoices' as description,
        total as amount, value, tax, tax_value, currency, country, tax_rate, account, id, file, line
    from stripe_documents
    union all by name
    select
        invoice, day, role, if(role = 'bad_debts', 'stripe_write_offs', 'stripe_credits') as kind, description,
        -amount as amount, -value as value, -if(currency = $currency, tax_value, tax) as tax, -tax_value as tax_value,
        currency, country, tax_rate, account, id, file, line
    from stripe_reductions
    union all by name
    select
        id as invoice, unnest([issued, voided_on]) as day, 'stripe_credit' as role, 'stripe_balances' as kind,
        'Customers'' credit' as description, unnest([-applied, applied]) as amount,
        unnest([-applied_value, applied_value]) as value, currency, account, id, file, line
    from balance_used
    union all by name
    select
        id as invoice, paid_on as day, 'suspense' as role, 'paid_outside_stripe' as kind,
        'Paid with money that no file shows' as description, -unseen as amount,
        -if(currency = $currency, unseen, pro_rata(value, unseen, total, $decimals)) as value,
        currency, account, id, file, line
    from stripe_documents
    where unseen <> 0
)

select
    * replace (
        cast(amount as decimal(18, 4)) as amount,
        cast(value as decimal(18, 4)) as value,
        cast(coalesce(tax, 0) as decimal(18, 4)) as tax,
        cast(coalesce(tax_value, 0) as decimal(18, 4)) as tax_value
    )
from events
where day <= $closing_day
