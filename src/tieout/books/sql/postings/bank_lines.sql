-- One row for each line at the bank, for as much of it as pays no invoice.
-- A line that pays invoices in full may still leave a cent of value, as each of its parts is converted on its own.
with on_invoices as (
    select account, cash_id, sum(amount) as amount, sum(value) as value from settlements
    group by all
),

rests as (
    select
        saved_movements.* replace (
            saved_movements.amount - coalesce(on_invoices.amount, 0) as amount,
            saved_movements.value - coalesce(on_invoices.value, 0) as value
        ),
        on_invoices.cash_id is not null as pays_invoices
    from saved_movements
    left join on_invoices on saved_movements.account = on_invoices.account and saved_movements.id = on_invoices.cash_id
    where saved_movements.kind = 'bank_lines'
)

select
    rests.day,
    'bank' as debit,
    case
        when cash_links.item is not null then 'in_transit'
        when stripe_receipts.id is not null then 'stripe_receivables'
        when lines_in_doubt.is_unallocated then 'unapplied'
        when lines_in_doubt.id is not null then 'suspense'
        when opening_rows.id is not null then 'opening'
        when rests.pays_invoices and rests.amount = 0 then 'exchange_differences'
        else 'other'
    end as credit,
    rests.amount, rests.currency, rests.value, rests.account, rests.id, rests.file, rests.line, rests.party,
    coalesce(cash_links.item, stripe_receipts.invoice) as item,
    case
        when cash_links.other_kind = 'payouts' then 'arrivals'
        when credit = 'stripe_receivables' then 'stripe_receipts'  -- noqa: RF02
        when credit = 'opening' then 'opening_lines'  -- noqa: RF02
        else rests.kind
    end as kind,
    coalesce(rests.text, '') as description
from rests
left join cash_links on rests.kind = cash_links.kind and rests.account = cash_links.account and rests.id = cash_links.id
left join lines_in_doubt on rests.account = lines_in_doubt.account and rests.id = lines_in_doubt.id
left join stripe_receipts on rests.account = stripe_receipts.account and rests.id = stripe_receipts.id
left join opening_rows
    on rests.kind = opening_rows.kind and rests.account = opening_rows.account and rests.id = opening_rows.id
where rests.amount <> 0 or rests.value <> 0
