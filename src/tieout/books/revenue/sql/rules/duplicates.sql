-- One row for each duplicate: a captured payment that is like an earlier one in order, amount and currency. It names
-- the first of them, which stands. A payment with a blank order is never a duplicate.
-- A processor's record must also be like it in id, and so must every payment if the settings say so.
with captured as not materialized (
    select
        *,
        short_hash(order_id, amount, currency) as fingerprint
    from payments
    where status = 'captured' and order_id is not null
),

-- Like payments have equal fingerprints, so only these few need to be compared.
candidates as materialized (
    select
        captured.*,
        case when $ids_must_match or captured.is_processor_record then captured.id end as id_to_match  -- noqa: RF02
    from captured
    semi join repeated_fingerprints('captured') as shared on captured.fingerprint = shared.fingerprint
),

standing as (
    select min(row_order) as row_order from candidates
    group by order_id, amount, currency, id_to_match
),

firsts as (
    select candidates.* from candidates
    semi join standing on candidates.row_order = standing.row_order
),

first_with_its_id as (
    select min(row_order) as row_order from candidates
    group by order_id, amount, currency, id
)

select
    later.file,
    later.line,
    later.row_order,
    firsts.file || ':' || firsts.line as repeats,
    case
        when later.day is not null then later.day <> firsts.day
        else later.written_day <> firsts.written_day
    end as is_on_another_day,
    first_with_its_id.row_order is not null as has_own_id
from candidates as later
-- No payment lacks its amount or its currency.
inner join firsts
    on
        later.order_id = firsts.order_id
        and later.amount = firsts.amount
        and later.currency = firsts.currency
        and later.id_to_match is not distinct from firsts.id_to_match
left join first_with_its_id on later.row_order = first_with_its_id.row_order
where later.row_order > firsts.row_order
