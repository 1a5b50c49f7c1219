-- One row for each entry that was collected, with what the entry that opens its sale says of that sale.
-- So a refund need not name the customer. These columns count only where the sale has no order.
-- Stored as a view.
select
    collected.*,
    coalesce(first_entries.row_order, collected.row_order) as sale_key,
    coalesce(first_entries.customer_id, customer_of(collected.party_id, collected.party_email, collected.party_phone))
        as sale_customer_id,
    case
        when first_entries.sale_id is not null then first_entries.whole_amount
        when collected.is_whole_sale then collected.amount
    end as sale_amount,
    case when sale_amount is not null then coalesce(first_entries.currency, collected.currency) end as sale_currency
from collected
left join first_entries on collected.sale_id = first_entries.sale_id
