-- One row for each customer whose net revenue is below zero.
select *
from customer_totals
where net_revenue < 0
