-- One row for each duplicate: a captured payment that is like an earlier one in order, amount and currency. It names
-- the first of them, which stands. A payment with a blank order is never a duplicate.
-- A processor's record must also be like it in id, and so must every payment if the settings say so.
with captured as not materialized (
    select
        *,
        struct_pack(
            order_id, amount, currency, id := case when $ids_must_match or is_processor_record then id end
        ) as likeness,
        short_hash(order_id, amount, currency) as fingerprint
    from payments
    where status = 'captured' and order_id is not null
)

select
    captured.file,
    captured.line,
    captured.row_order,
    first_value(captured.file || ':' || captured.line) over alike as repeats,
    case
        when captured.day is not null then captured.day <> first_value(captured.day) over alike
        else captured.written_day <> first_value(captured.written_day) over alike
    end as is_on_another_day,
    row_number() over (partition by captured.likeness, captured.id order by captured.row_order) = 1 as has_own_id
from captured
-- Like payments have equal fingerprints, so only these few need to be compared.
semi join repeated_fingerprints('captured') as shared on captured.fingerprint = shared.fingerprint
window alike as (partition by captured.likeness order by captured.row_order)
qualify row_number() over alike > 1
