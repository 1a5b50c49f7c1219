-- One row for each movement, in the columns that other programs rely on. Money that goes out is positive here, and
-- `outside_period` stands in place of a disposition.
select
    kind as source,
    file,
    line,
    id,
    order_id,
    canonical_customer_id,
    status,
    day,
    case when kind in $outgoing_kinds then -amount else amount end as amount,
    currency,
    rate as ${code}_rate,
    rate_day,
    case when kind in $outgoing_kinds then -value else value end as "$code",
    case when is_in_period then disposition else 'outside_period'::term end as disposition,
    case when not is_in_period then disposition end as disposition_in_own_period,
    repeats,
    booked_as,
    order_amount,
    order_key as order_place,
    customer_key as customer_place,
    is_processor_record
from revenue_entries
