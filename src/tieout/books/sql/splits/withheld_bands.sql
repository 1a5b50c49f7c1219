-- One row for each entry of tax that a marketplace withheld, today's or as signed, with the country and the rate of its
-- sale's largest tax.
with entries as (
    select account, id, sale_id from source_entries
    where kind = 'withheld_tax'
    union
    select signed_pairs.account, signed_pairs.id, signed_pairs.item from signed_pairs
    anti join source_entries on signed_pairs.account = source_entries.account and signed_pairs.id = source_entries.id
    where signed_pairs.kind = 'withheld_tax'
)

select
    'withheld_tax' as kind,
    entries.account,
    entries.id,
    min(entries.sale_id) as sale_id,
    arg_max(tax_bands.country, (tax_bands.tax, tax_bands.tax_rate)) as country,
    arg_max(tax_bands.tax_rate, (tax_bands.tax, tax_bands.tax_rate)) as tax_rate
from entries
left join orders_of_sales on entries.sale_id = orders_of_sales.sale_id
inner join tax_bands on coalesce(orders_of_sales.order_id, entries.sale_id) = tax_bands.order_id
group by all
