-- One row for each payment, refund and chargeback of our own tables, with a download that covers its day.
-- It `is_left` to that download if the settings say that they are the same money.
-- A download holds the payments of the days between its first and its last. Its other rows may reach further.
-- A bank statement holds no refunds or chargebacks, as its debits are no revenue.
with spans as (
    select
        file,
        min(day) filter (kind not in $outgoing_kinds) as first_payment,
        max(day) filter (kind not in $outgoing_kinds) as last_payment,
        min(day) as first_day,
        max(day) as last_day,
        count(cash_id) > 0 as is_statement
    from downloaded_entries
    group by file
),

own_days as (select distinct kind, day from own_movements),

covered_days as (
    select own_days.kind, own_days.day, min(spans.file) as download
    from own_days
    inner join spans
        on case
            when own_days.kind not in $outgoing_kinds
                then own_days.day is null or own_days.day between spans.first_payment and spans.last_payment
            else
                not spans.is_statement
                and (own_days.day is null or own_days.day between spans.first_day and spans.last_day)
        end
    group by all
)

select
    own_movements.* replace ($tables_prefix || own_movements.file as file),
    covered_days.download,
    covered_days.download is not null and $tables_are_same_money as is_left
from own_movements
left join covered_days
    on own_movements.kind = covered_days.kind and own_movements.day is not distinct from covered_days.day
