-- One row for each kind of flagged row in an exception: its first row, and the count and sum of all of them.
-- The first part names the exception. It is the likeliest cause where an order is kept out, and else the largest.
with firsts as (
    select
        exception_id, its_order_id, is_kept_out, exception, subject, file, line, id, order_id, amount, currency, detail,
        count(*) over alike as row_count,
        sum(amount) over alike as total_amount,
        coalesce(min(currency) over alike = max(currency) over alike, true) as is_one_currency,
        case when count(value) over alike = count(*) over alike then sum(value) over alike end as total_value
    from grouped_rows
    window alike as (partition by exception_id, exception, subject = 'orders')
    qualify row_number() over (
        partition by exception_id, exception, subject = 'orders' order by $kind_order, file, line, id
    ) = 1
)

select
    *,
    row_number() over (
        partition by exception_id
        order by
            case when is_kept_out or subject = 'customers' then $cause_order end asc,
            case when is_kept_out then subject <> 'orders' end asc,
            abs(total_value) desc nulls last,
            $cause_order asc,
            subject asc
    ) as part_number
from firsts
