-- One row for each row of a table whose id may be given more than once. All but the first name the row they repeat.
select
    given.*,
    case
        when row_number() over same_id > 1 then first_value(given.file || ':' || given.line) over same_id
    end as repeats
from $table as given
semi join $shared_ids as shared on hash(given.id) = shared.fingerprint
window same_id as (partition by given.id order by given.row_order)
