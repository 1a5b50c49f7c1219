-- One row for each order of the period whose customer is unknown.
select period_orders.*
from period_orders
anti join owners on period_orders.customer_id = owners.customer_id
