-- One row for each order id that found no order, with the one that it probably means.
-- The flag's detail reads "order <id> may be <other id>".
select
    order_id,
    min(substr(detail, length('order ' || order_id || ' may be ') + 1)) as likely_order_id
from flagged_rows
where exception = 'likely_match' and subject in $revenue_kinds
group by order_id
