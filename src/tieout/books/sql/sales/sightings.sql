-- One row for each set of words under which the downloads show a customer, with the first row that has them.
with buyers as not materialized (
    select * from downloaded_orders
    union all by name
    select
        entries.source, entries.row_order,
        entries.party_id, entries.party_email, entries.party_name, entries.party_country,
        entries.sale_customer_id as customer_id,
        coalesce(entries.sale_file, entries.file) as file,
        coalesce(entries.sale_line, entries.line) as line
    from entries_with_sales as entries
    anti join orders on entries.sale_id = orders.id
    where entries.row_order = entries.sale_key
)

select
    source, customer_id, party_id, party_email, party_name, party_country,
    min(row_order) as row_order,
    min_by(file, row_order) as file,
    min_by(line, row_order) as line
from buyers
group by all
