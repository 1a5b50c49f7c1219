-- One row for each captured payment that matches another in order, amount and currency (and in id, if so set).
-- The first in the file stands. Each later one is a duplicate, and names the first. A blank order matches nothing.
with captured as (
    select
        *,
        case when $ids_must_match then id else '' end as matched_id
    from payments
    where status = 'captured' and order_id is not null
),

matched as (
    select order_id
    from captured
    group by order_id, amount, currency, matched_id
    having count(*) > 1
)

select
    captured.file,
    captured.line,
    captured.place,
    case
        when row_number() over alike > 1 then first_value(captured.file || ':' || captured.line) over alike
    end as repeats,
    case
        when captured.day is not null then captured.day <> first_value(captured.day) over alike
        else captured.written_day <> first_value(captured.written_day) over alike
    end as is_on_another_day
from captured
semi join matched on captured.order_id = matched.order_id
window alike as (
    partition by captured.order_id, captured.amount, captured.currency, captured.matched_id
    order by captured.place
)
