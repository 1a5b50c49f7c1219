-- One row for each captured payment that could be a duplicate: one with a blank order never is.
select
    *,
    case when $ids_must_match then id else '' end as matched_id
from payments
where status = 'captured' and order_id is not null
