-- One row for each subtotal of the bridge to which the steps before it do not lead.
with levels as (
    select *, sum(if(is_subtotal, 0, amount)) over (order by place) as reached from bridge
)

select label as subject, amount as expected, reached as found
from levels
where is_subtotal and amount <> reached
