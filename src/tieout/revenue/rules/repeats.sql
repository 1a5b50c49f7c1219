-- One row for each row of a table whose id is given more than once. All but the first name the row they repeat.
with given_twice as (
    select id
    from $table
    group by id
    having count(*) > 1
)

select
    given.*,
    case
        when row_number() over same_id > 1 then first_value(given.file || ':' || given.line) over same_id
    end as repeats
from $table as given
semi join given_twice on given.id = given_twice.id
window same_id as (partition by given.id order by given.place)
