-- One row for each sale that has several entries, with the one that opens it: its first payment, or else its first
-- entry. Most sales have only one, and need no row here.
with entries as not materialized (
    select
        sale_id, row_order, currency,
        customer_of(party_id, party_email, party_phone) as customer_id,
        if(is_whole_sale, amount, null) as whole_amount,
        kind not in $outgoing_kinds and amount >= 0 as is_payment,
        short_hash(sale_id) as fingerprint
    from collected
)

select
    entries.sale_id,
    entries.row_order,
    entries.customer_id,
    entries.whole_amount,
    entries.currency
from entries
-- The entries of one sale have equal fingerprints, so only these few need to be compared.
semi join repeated_fingerprints('entries') as shared on entries.fingerprint = shared.fingerprint
qualify row_number() over (partition by entries.sale_id order by entries.is_payment is not true, entries.row_order) = 1
