-- One row for each movement of a signed period to which today's files give another figure.
-- A value whose rate is put away has not changed.
with doubted as materialized (
    select renamed_rows.id from renamed_rows
    semi join changed_days on renamed_rows.day = changed_days.day
    union all
    select id from signed_rows
    where is_known
    union all
    select id from lost_rows
    where key in (select keys_taken_back.key from keys_taken_back)
),

all_sides as not materialized (
    select *, true as is_today, 1 as sign from renamed_rows
    union all by name
    select *, false as is_today, -1 as sign from as_signed
    union all by name
    select *, false as is_today, 1 as sign from vanished_rows
),

sides as (
    select all_sides.* from all_sides
    semi join doubted on all_sides.id is not distinct from doubted.id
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
