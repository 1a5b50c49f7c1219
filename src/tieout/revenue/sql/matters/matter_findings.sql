-- One row for each kind of exception in a matter: its first row, and the count and sum of all of them.
-- The first finding names the matter. It is the likeliest cause where an order is kept out, and else the largest.
with firsts as (
    select
        matter, its_order_id, is_kept_out, exception, subject, file, line, id, order_id, amount, currency, detail,
        count(*) over alike as row_count,
        sum(amount) over alike as total_amount,
        coalesce(min(currency) over alike = max(currency) over alike, true) as is_one_currency,
        case when count(value) over alike = count(*) over alike then sum(value) over alike end as total_value
    from matter_rows
    window alike as (partition by matter, exception, subject = 'orders')
    qualify
        row_number() over (partition by matter, exception, subject = 'orders' order by $kind_order, file, line, id) = 1
)

select
    *,
    row_number() over (
        partition by matter
        order by
            case when is_kept_out or subject = 'customers' then $cause_order end asc,
            case when is_kept_out then subject <> 'orders' end asc,
            abs(total_value) desc nulls last,
            $cause_order asc,
            subject asc
    ) as finding_number
from firsts
