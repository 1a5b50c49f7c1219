-- One row for each entry of tax that a marketplace withheld, with the country and the rate of its sale's largest tax.
select
    source_entries.kind,
    source_entries.account,
    source_entries.id,
    arg_max(tax_bands.country, (tax_bands.tax, tax_bands.tax_rate)) as country,
    arg_max(tax_bands.tax_rate, (tax_bands.tax, tax_bands.tax_rate)) as tax_rate
from source_entries
left join orders_of_sales on source_entries.sale_id = orders_of_sales.sale_id
inner join tax_bands on coalesce(orders_of_sales.order_id, source_entries.sale_id) = tax_bands.order_id
where source_entries.kind = 'withheld_tax'
group by all
