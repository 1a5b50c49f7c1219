-- One row for each customer, order or movement whose id is also on another row of its table.
-- All but the first name the row that they repeat.
with identified as not materialized (
    select 'customers' as subject, file, line, row_order, id from customers
    union all
    select 'orders' as subject, file, line, row_order, id from orders
    union all
    select kind as subject, file, line, row_order, id from movements_as_read
    where not is_direct
),

candidates as not materialized (
    select
        *,
        hash(subject, id) as fingerprint
    from identified
    where subject in $subjects_to_search
)

select
    candidates.subject,
    candidates.row_order,
    candidates.id,
    case
        when row_number() over same_id > 1 then first_value(candidates.file || ':' || candidates.line) over same_id
    end as repeats
from candidates
-- Equal ids have equal fingerprints, so only these few rows need their ids compared.
semi join repeated_fingerprints('candidates') as shared on candidates.fingerprint = shared.fingerprint
window same_id as (partition by candidates.subject, candidates.id order by candidates.row_order)
qualify count(*) over (partition by candidates.subject, candidates.id) > 1
