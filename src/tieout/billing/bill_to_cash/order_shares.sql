-- One row for each order of our own table that is not cancelled, each movement of cash on one, and each payment that
-- is on no order. It covers all dates.
select
    placement,
    heading,
    order_id as number,
    amount,
    currency,
    location,
    customer_id as customer,
    customer_name,
    row_order as share_order,
    case when placement is null then if(has_link, $for_none, $names_none) end as why
from linked_orders
where heading is not null
union all by name
select
    *,
    case when placement is null then $invoice_for_none end as why
from linked_cash
union all by name
select
    'collected' as heading,
    amount,
    currency,
    day,
    file || ':' || line as location,
    line as share_order,
    $no_invoice as why,
    concat_ws(' ', id, 'for ' || order_id) as description
from ledger_payments
where disposition = 'orphan'
