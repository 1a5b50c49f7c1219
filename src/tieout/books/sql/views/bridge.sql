-- One row for each step from the cash collected to the bank's lines. The steps before a subtotal must lead to it.
select place, label, sum(value) as amount, is_subtotal
from bridge_parts
group by all
having amount <> 0 or is_subtotal or place = 100
