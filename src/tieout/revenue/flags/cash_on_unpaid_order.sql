-- Cash captured on an order that is not paid.
select
    *,
    cast(null as varchar) as detail
from audited
where source = 'payments' and disposition = 'order_not_paid'
