-- One row for each captured payment that may match another in order, amount and currency (and in id, if so set).
-- The first in the file stands. Each later one is a duplicate, and names the first.
select
    captured.file,
    captured.line,
    captured.row_order,
    case
        when row_number() over alike > 1 then first_value(captured.file || ':' || captured.line) over alike
    end as repeats,
    case
        when captured.day is not null then captured.day <> first_value(captured.day) over alike
        else captured.written_day <> first_value(captured.written_day) over alike
    end as is_on_another_day
from captured_payments as captured
semi join shared_payments
    on hash(captured.order_id, captured.amount, captured.currency, captured.matched_id) = shared_payments.fingerprint
window alike as (
    partition by captured.order_id, captured.amount, captured.currency, captured.matched_id
    order by captured.row_order
)
