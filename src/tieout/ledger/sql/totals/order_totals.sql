-- One row for each included order: one that has a counted payment, in this period or another.
-- Its gross is that of this period, and null when it has no payment in it.
select
    order_key,
    max(customer_key) as customer_key,
    sum(case when is_in_period then shown_value end) as gross,
    sum(shown_amount) <> max(order_amount) as is_unlike_its_amount
from ledger_payments
where disposition = 'counted'
group by order_key
