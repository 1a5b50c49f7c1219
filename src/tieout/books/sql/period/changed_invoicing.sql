-- One row for each pair of Stripe's invoices or of deferral, in the signed days, that today's files post otherwise.
-- A processor's entry is caught up whole, as takings, so here it only moves between those and the invoice.
-- What changes before the books open is a change to their opening balances, which the ledger may have already. So it
-- is posted as `catch_up_pairs.sql` would have posted it, though on this period's last day.
with at_opening as (
    select *, 'opening_at_stripe' as rule from opening_at_stripe
    union all by name
    select *, 'opening_deferrals' as rule from opening_deferrals
),

today as not materialized (
    select *, 'invoices_at_stripe' as rule from invoices_at_stripe
    union all by name
    select *, 'deferral' as rule from deferral
    union all by name
    select
        * exclude (invoice, order_id, settles, invoice_currency),
        'invoice_charges' as rule, 'stripe_receivables' as credit,
        settles as credit_amount, invoice_currency as credit_currency, account as journal,
        if(kind not in $outgoing_kinds, 'Payments of invoices', 'Given back on invoices') as description
    from stripe_money
    where day > $first_opening_day
    union all by name
    select *, $first_opening_day as day from at_opening
),

sides as not materialized (
    select *, day as dated, 1 as sign, true as is_today from today
    where day <= $opening_day
    union all by name
    select *, -1 as sign, false as is_today from signed_invoicing_pairs
),

alike as not materialized (
    select
        * replace (
            if(rule = 'invoice_charges', if(kind not in $outgoing_kinds, $takings_role, kind), debit) as debit,
            if(is_of_opening, 'opening_invoices', kind) as kind
        )
    from (select *, rule in ('opening_at_stripe', 'opening_deferrals') as is_of_opening from sides) as marked
)

select
    rule, kind, debit, credit, named, id, currency, credit_currency, country, tax_rate,
    cast(sum(sign * amount) as decimal(18, 4)) as amount,
    cast(sum(sign * credit_amount) as decimal(18, 4)) as credit_amount,
    cast(sum(sign * value) as decimal(18, 4)) as value,
    coalesce(sum(alike.value) filter (not is_today), 0) as signed_value,
    arg_max(dated, is_today) as dated,
    arg_max(account, is_today) as account,
    case
        when kind <> 'opening_invoices' then coalesce(max(journal), max(alike.account), $deferral_journal)
        when coalesce(max(alike.account) not in $accounts_left_out, true) then $catch_up_journal
    end as journal,
    arg_max(decision, is_today) as decision,
    arg_max(description, is_today) as description,
    arg_max(file, is_today) as file,
    arg_max(line, is_today) as line,
    $closing_day as day,
    true as is_prior,
    kind = 'opening_invoices' as is_catch_up
from alike
where debit <> credit
group by rule, kind, debit, credit, named, id, currency, credit_currency, country, tax_rate
having sum(sign * alike.amount) <> 0 or (kind <> 'opening_invoices' and sum(sign * alike.value) <> 0)
