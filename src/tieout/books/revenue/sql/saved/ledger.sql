-- One row for each movement, read back from the ledger's file, so that every total and check is of what is published.
-- `amount` and `value` are signed. Reports give the `shown` ones, in which a refund is positive.
-- The currency's column is quoted because some codes are words of SQL, as ALL and TRY are.
-- Stored as a view.
select
    source as kind,
    file,
    line,
    id,
    order_id,
    order_place as order_key,
    order_amount,
    canonical_customer_id,
    customer_place as customer_key,
    booked_as,
    status,
    day,
    currency,
    ${code}_rate as rate,
    rate_day,
    case when source in $outgoing_kinds then -amount else amount end as amount,
    case when source in $outgoing_kinds then -"$code" else "$code" end as value,
    amount as shown_amount,
    "$code" as shown_value,
    case when $has_period then coalesce(disposition_in_own_period, disposition) else disposition end as disposition,
    not $has_period or disposition_in_own_period is null as is_in_period,
    repeats,
    is_processor_record
from ledger_file
