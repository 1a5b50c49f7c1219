-- One row for each movement of the period that was not counted, other than a payment that never brought cash.
select * exclude (customer_key, booked_as, rate_day, order_amount)
from ledger
where is_in_period and disposition <> 'counted' and disposition <> 'not_captured'
