-- One row for each payment, refund and chargeback at a processor or a shop that is on no invoice.
-- It is without its tax and its gift cards, which `tax_and_gift_cards` posts.
-- Where the takings are invoiced, the package has booked the sale and its tax, and the money waits to be applied.
-- So does a payment that names an invoice, in the currency that was charged.
with on_invoices as (
    select account, id, sum(amount) as amount, sum(value) as value from settlements
    group by all
),

split_out as (
    select kind, account, id, sum(amount) as amount, sum(value) as value from splits
    where paid_by = 'cash' and day between $first_day and $last_day
    group by all
),

rests as not materialized (
    select
        posted_entries.* replace (
            posted_entries.amount - coalesce(on_invoices.amount, split_out.amount, 0) as amount,
            posted_entries.value - coalesce(on_invoices.value, split_out.value, 0) as value
        ),
        unapplied.amount as credit_amount,
        unapplied.currency as credit_currency,
        case
            when unapplied.id is not null then 'unapplied'
            when posted_entries.kind = 'left_out' then 'suspense'
            when posted_entries.kind in $outgoing_kinds then posted_entries.kind
            when if(posted_entries.account = $tables_account, $tables_are_invoiced, $takings_are_invoiced)
                then 'takings'
            else 'sales'
        end as credit
    from posted_entries
    left join split_out
        on
            posted_entries.kind = split_out.kind and posted_entries.account = split_out.account
            and posted_entries.id = split_out.id and not posted_entries.is_prior
    left join on_invoices
        on
            posted_entries.account = on_invoices.account and posted_entries.id = on_invoices.id
            and not posted_entries.is_prior
    left join unapplied_at_processors as unapplied
        on
            posted_entries.account = unapplied.account
            and posted_entries.own_kind || ' ' || posted_entries.id = unapplied.id
            and not posted_entries.is_prior
    anti join stripe_money
        on
            posted_entries.kind = stripe_money.kind and posted_entries.account = stripe_money.account
            and posted_entries.id = stripe_money.id and not posted_entries.is_prior
    where
        posted_entries.disposition is not null and not posted_entries.is_receipt
        and posted_entries.amount is distinct from on_invoices.amount
)

select
    day, cash_role as debit, credit, kind, account, account as journal, is_prior, id, file, line, currency,
    credit_amount, credit_currency, amount, value,
    case credit
        when 'sales' then 'Gross sales'
        when 'takings' then 'Takings'
        when 'unapplied' then if(amount > 0, 'Takings', 'Takings given back')
        when 'suspense' then 'Money that the rules left out of revenue'
        else $kind_title
    end as description
from rests
