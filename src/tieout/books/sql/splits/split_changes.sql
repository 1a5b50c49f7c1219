-- One row for each split up to the period's end that the signed closes lack, and with a `sign` of -1 for each of theirs
-- that is no longer so. A signed close keeps these, and their sum is `signed_splits`.
-- Before the horizon not all exports are read, and what was signed stands.
with sides as (
    select * exclude (cash_role), 1 as sign from splits
    union all by name
    select *, -1 as sign from signed_splits
)

select
    * exclude (sign, file, line),
    cast(sum(sign) as integer) as sign,
    arg_max(file, sign) as file,
    arg_max(line, sign) as line
from sides
where day >= $horizon
group by all
having sum(sides.sign) <> 0
