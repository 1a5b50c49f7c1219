-- One row for each customer with more orders than counted payments, or with such payments and no order.
select
    'the orders of ' || customer_totals.canonical_customer_id as subject,
    'from ' || least(retraced.payment_count, 1) || ' to ' || retraced.payment_count as expected,
    customer_totals.order_count as found
from customer_totals
inner join retraced_customers as retraced on customer_totals.canonical_customer_id = retraced.canonical_customer_id
where customer_totals.order_count not between least(retraced.payment_count, 1) and retraced.payment_count
