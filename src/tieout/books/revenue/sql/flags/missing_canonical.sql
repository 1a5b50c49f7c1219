-- One row for each canonical id with no row of its own, at the alias that lent it its name and region.
select *
from customer_totals
where not has_own_row
