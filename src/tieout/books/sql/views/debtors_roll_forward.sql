-- One row for each step from the opening debts to the closing ones, in the company's currency.
with steps as (
    select
        value,
        case
            when kind = 'opening' then 1
            when is_prior then 2
            when kind = 'invoices' and item is not null and not is_outgoing then 3
            when kind = 'stripe_invoices' then 3
            when kind in ('invoices', 'stripe_credits', 'stripe_balances') then 4
            when kind in ('write_offs', 'stripe_write_offs') then 6
            when kind = 'revaluations' then 7
            else 5
        end as place
    from postings
    where role in ('receivables', 'stripe_receivables')
)

select
    [
        'Owed at the start', 'Prior periods', 'Invoices', 'Credit notes', 'Receipts', 'Write-offs', 'Change of rates'
    ][place] as label,
    if(count(value) = count(*), sum(value), null) as amount
from steps
group by place
order by place
