-- One row for each sale that has no order: a processor's charge, or an invoice that was paid at the bank.
-- Its party is that of its first entry, so a refund need not name the customer.
-- Stored as a view.
select
    collected.source,
    coalesce(collected.sale_file, collected.file) as file,
    coalesce(collected.sale_line, collected.line) as line,
    collected.row_order,
    collected.sale_id as id,
    if(collected.status in ('failed', 'cancelled', 'pending', 'uncaptured'), 'unpaid', 'paid') as status,
    if(collected.is_whole_sale, collected.amount, null) as amount,
    collected.currency,
    collected.party_id,
    collected.party_email,
    collected.party_name,
    collected.party_country,
    customer_of(collected.party_id, collected.party_email, collected.party_phone) as customer_id
from collected
semi join first_entries on collected.row_order = first_entries.row_order
