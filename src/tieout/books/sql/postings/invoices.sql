-- One row for the net of each invoice and credit note at each rate, and one for that tax. The package has them already.
with parts as (
    select *, if(is_credit_note, 'refunds', 'sales') as credit, net as amount, net_value as value from invoice_bands
    union all
    select *, 'tax', tax, tax_value from invoice_bands
    where tax <> 0
)

select
    issued as day,
    'receivables' as debit,
    credit, amount, value, currency, tax_rate, file, line,
    'invoices' as kind,
    number as id,
    number as item,
    customer as party,
    if(is_credit_note, 'Credit note ', 'Invoice ') || number as description
from parts
