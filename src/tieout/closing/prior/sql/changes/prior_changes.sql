-- One row for each movement of a signed period to which today's files give another figure.
-- A value whose rate is put away has not changed.
with sides as (
    select *, true as is_today, 1 as sign from renamed_rows
    union all by name
    select *, false as is_today, -1 as sign from as_signed
    union all by name
    select *, false as is_today, 1 as sign from vanished_rows
),

compared as (
    select
        kind,
        account,
        id,
        currency,
        is_receipt,
        coalesce(disposition <> 'counted', false) as is_left_out,
        arg_max(day, (is_today, day)) as day,
        arg_max(canonical_customer_id, (is_today, canonical_customer_id)) as customer,
        arg_max(file, (is_today, file, line)) as file,
        arg_max(line, (is_today, file, line)) as line,
        arg_max(payout_id, is_today) as payout_id,
        arg_max(paid_in, is_today) as paid_in,
        bool_or(moves_balance) as moves_balance,
        count(value) < count(*) as lacks_rate,
        coalesce(sum(-sign * value) filter (not is_today), 0) as signed_value,
        coalesce(sum(value) filter (is_today), 0) as value_today,
        sum(sign * amount) as amount
    from sides
    group by all
)

select
    *,
    value_today - signed_value as value
from compared
where amount <> 0 or (not lacks_rate and value_today <> signed_value)
