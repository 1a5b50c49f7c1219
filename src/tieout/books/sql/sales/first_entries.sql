-- One row for each sale that has no order, with the entry that opens it: its first payment, or else its first entry.
with direct as not materialized (
    select downloaded_entries.* from downloaded_entries
    anti join orders on downloaded_entries.order_id = orders.id
)

select coalesce(min(row_order) filter (kind not in $outgoing_kinds and amount >= 0), min(row_order)) as row_order
from direct
group by order_id
