-- One row for each invoice and credit note without its tax, and one for that tax. The package has them already.
with valued as (
    select
        *,
        rounded_product(total, rate, $decimals) as total_value,
        rounded_product(coalesce(tax, 0), rate, $decimals) as tax_value,
        tax_rate_of(total - tax, tax, $half_unit) as tax_rate,
        if(is_credit_note, 'Credit note ', 'Invoice ') || number as description
    from documents
)

select
    issued as day,
    'receivables' as debit,
    if(is_credit_note, 'refunds', 'sales') as credit,
    total - coalesce(tax, 0) as amount,
    total_value - tax_value as value,
    currency, 'invoices' as kind, number as id, number as item, customer as party, description, file, line,
    null as country, tax_rate
from valued
union all
select
    issued, 'receivables', 'tax', tax, tax_value,
    currency, 'invoices', number, number, customer, description, file, line, null, tax_rate
from valued
where tax <> 0
