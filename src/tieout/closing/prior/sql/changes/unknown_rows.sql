-- One row for each signed movement that today's files do not know, with the new row that stands for it, if any.
-- Another layout may give the same money another id, so a new row of equal day and amount in one is that money.
-- Where several are equal, they are paired in the order of their sales, whose ids do not change with the layout.
with unknown as (
    select
        *,
        row_number() over (partition by kind, day, amount, currency order by account, order_id, id, file, line) as nth
    from signed_rows
    where not is_known
),

of_changed_days as materialized (
    select rows_today.* from rows_today
    semi join changed_days on rows_today.day = changed_days.day
    where exists (from unknown)
),

signed_ids as (
    select as_signed.kind, as_signed.id from as_signed
    semi join of_changed_days on as_signed.id = of_changed_days.id
),

newcomers as (
    select
        rows_today.*,
        files_today.layout,
        row_number() over (
            partition by rows_today.kind, rows_today.day, rows_today.amount, rows_today.currency
            order by rows_today.account, rows_today.order_id, rows_today.id, rows_today.file, rows_today.line
        ) as nth
    from of_changed_days as rows_today
    anti join signed_ids on rows_today.kind = signed_ids.kind and rows_today.id = signed_ids.id
    inner join files_today on rows_today.file = files_today.file
)

select
    unknown.* exclude (nth, is_known),  -- noqa: RF02
    newcomers.account as new_account,
    newcomers.id as new_id
from unknown
left join newcomers
    on
        unknown.kind = newcomers.kind and unknown.day = newcomers.day and unknown.amount = newcomers.amount
        and unknown.currency = newcomers.currency and unknown.nth = newcomers.nth
        and (unknown.layout <> newcomers.layout or unknown.is_receipt)
