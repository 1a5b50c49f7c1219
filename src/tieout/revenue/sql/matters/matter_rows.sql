-- One row for each exception, with the matter that it belongs to.
-- All that keeps an order out of revenue is one matter, and all else about that order is another. What names no order
-- is a matter of its customer, or of its own row.
-- Stored as a view.
with listed as not materialized (
    select
        exceptions.*,
        coalesce(likely_orders.likely_order_id, exceptions.order_id) as its_order_id
    from exceptions
    left join likely_orders on exceptions.order_id = likely_orders.order_id
    where $lists_negative_net or exceptions.exception <> 'negative_net'
),

kept_out as (
    select distinct its_order_id as order_id
    from listed
    where exception in $keeping_out
),

judged as (
    select
        listed.*,
        listed.exception in $keeping_out
        or (listed.exception = 'unfamiliar_status' and kept_out.order_id is not null) as is_kept_out
    from listed
    left join kept_out on listed.its_order_id = kept_out.order_id
)

select
    *,
    case
        when its_order_id is not null and is_kept_out then 'kept out ' || its_order_id
        when its_order_id is not null then 'order ' || its_order_id
        when subject = 'customers' then 'customer ' || id
        else concat_ws(' ', 'row', subject, file, cast(line as varchar), id)
    end as matter
from judged
