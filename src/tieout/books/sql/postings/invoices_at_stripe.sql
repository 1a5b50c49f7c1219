-- One row for each of Stripe's invoices without its tax, one for that tax, and the same for all that takes from it.
-- A refund is a credit note here, and its money is in `invoice_charges`. The package has none of this.
-- What no rule understands stands in suspense, until a person names its account.
with pairs as not materialized (
    select
        day, 'stripe_receivables' as debit, role as credit, amount - tax as amount, value - tax_value as value,
        kind, description, currency, country, tax_rate, account, id, file, line
    from stripe_events
    where stripe_events.amount <> tax
    union all
    select
        day, 'stripe_receivables', 'tax', tax, tax_value,
        kind, 'Tax in ' || lower(description), currency, country, tax_rate, account, id, file, line
    from stripe_events
    where tax <> 0
    union all
    select
        day, 'stripe_credit', 'suspense', -amount, -value,
        'credit_unexplained', 'Credit that no invoice gave', currency, null, null, account, id, file, line
    from credit_from_elsewhere
),

decided as (
    select redirections.kind, redirections.id, decided_accounts.* from redirections
    inner join decided_accounts on redirections.decision = decided_accounts.decision
)

select
    pairs.* replace (coalesce(decided.role, pairs.credit) as credit),
    decided.named,
    decided.decision,
    pairs.account as journal
from pairs
left join decided on pairs.kind = decided.kind and pairs.id = decided.id
where pairs.day > $first_opening_day
