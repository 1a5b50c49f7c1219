-- One row for each movement of a signed period to which today's files give another figure.
-- A new row that stands for a signed one goes by that one's names. Tax that no file states any more has not changed.
with renamed as (
    select
        rows_today.* replace (
            coalesce(unknown_rows.account, rows_today.account) as account,
            coalesce(unknown_rows.id, rows_today.id) as id
        )
    from rows_today
    left join unknown_rows
        on
            rows_today.kind = unknown_rows.kind and rows_today.account = unknown_rows.new_account
            and rows_today.id = unknown_rows.new_id
),

sides as (
    select *, true as is_today, 1 as sign from renamed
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
        arg_max(file || ':' || line, (is_today, file, line)) as location,
        coalesce(sum(-sign * value) filter (not is_today), 0) as signed_value,
        coalesce(sum(value) filter (is_today), 0) as value_today,
        sum(sign * amount) as amount,
        case
            when bool_or(is_today) and count(tax_value) filter (is_today) = 0 then 0
            else coalesce(sum(sign * tax_value), 0)
        end as tax_value
    from sides
    group by all
)

select
    *,
    value_today - signed_value as value
from compared
where value_today <> signed_value or tax_value <> 0
