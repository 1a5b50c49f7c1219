-- One row for each signed entry of withheld tax whose sale now has another country or rate, as when its order comes
-- late, to take it out of the return where it was. A second puts it where the sale's tax is. No balance moves.
with signed as (
    select
        account, id, debit, currency, country, tax_rate,
        sum(amount) as amount, sum(value) as value, min(dated) as dated, min(description) as description,
        min(file) as file, min(line) as line
    from signed_pairs
    where kind = 'withheld_tax' and credit = 'tax'
    group by all
    having sum(signed_pairs.amount) <> 0
)

select
    $closing_day as day,
    signed.dated, signed.debit, 'tax' as credit, signed.currency, signed.account, signed.id, signed.description,
    signed.file, signed.line,
    unnest([-signed.amount, signed.amount]) as amount,
    unnest([-signed.value, signed.value]) as value,
    unnest([signed.country, today.country]) as country,
    unnest([signed.tax_rate, today.tax_rate]) as tax_rate,
    today.sale_id as item,
    today.kind,
    signed.account as journal,
    true as is_prior
from signed
inner join withheld_bands as today on signed.account = today.account and signed.id = today.id
where (signed.country, signed.tax_rate) is distinct from (today.country, today.tax_rate)
