-- One row for each fee and each movement of revenue that counts: in the signed days as it was signed, with one more
-- for its change in this close, and in later days as today's files give it.
with movements as not materialized (
    select kind, day, value, canonical_customer_id from all_signed
    where disposition = 'counted' or kind = 'fees'
    union all
    select kind, day, value, customer from prior_changes
    where (kind in $revenue_kinds and not is_left_out) or kind = 'fees'
    union all
    select kind, day, value, canonical_customer_id from saved_movements
    where (disposition = 'counted' or kind = 'fees') and day > $last_signed_day
)

select
    movements.kind,
    'counted' as disposition,
    movements.day,
    movements.value,
    if(movements.kind in $outgoing_kinds, -movements.value, movements.value) as shown_value,
    coalesce(customer_rows.canonical_customer_id, movements.canonical_customer_id) as customer_key
from movements
left join customer_rows on movements.canonical_customer_id = customer_rows.customer_id and customer_rows.repeats is null
