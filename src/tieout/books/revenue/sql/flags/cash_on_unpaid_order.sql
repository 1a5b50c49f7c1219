-- One row for each payment whose cash was captured on an order that is not paid.
select
    *,
    cast(null as varchar) as detail
from uncounted_payments
where disposition = 'order_not_paid'
