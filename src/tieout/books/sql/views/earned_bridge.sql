-- One row for each step from the cash collected to what is earned.
select
    min(place) as place, label, if(count(value) = count(*), sum(value), null) as amount, max(place) = 99 as is_subtotal
from earned_parts
group by label
having amount is distinct from 0 or min(earned_parts.place) in (0, 99)
