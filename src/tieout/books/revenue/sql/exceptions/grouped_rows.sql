-- One row for each flagged row, with the exception that it belongs to.
-- All that keeps an order out of revenue is one exception, and all else about that order is another. What names no
-- order is an exception of its customer, or of its own row.
-- Stored as a view.
with listed as not materialized (
    select
        flagged_rows.*,
        coalesce(likely_orders.likely_order_id, flagged_rows.order_id) as its_order_id
    from flagged_rows
    left join likely_orders on flagged_rows.order_id = likely_orders.order_id
    where $lists_negative_net or flagged_rows.exception <> 'negative_net'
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
    end as exception_id
from judged
