-- One row for each kind, currency and day whose rows, lines or amount in the ledger are not what was read.
-- Lines are added up so that a lost row cannot hide behind a doubled one of the same amount.
with in_ledger as (
    select
        kind,
        currency,
        day,
        sum(row_count) as row_count,
        sum(line_sum) as line_sum,
        sum(shown_amount) as shown_amount
    from ledger_totals
    group by all
),

both_sides as (
    select kind, currency, day, row_count, line_sum, shown_amount, true as is_read from worth_as_read
    union all
    select kind, currency, day, row_count, line_sum, shown_amount, false as is_read from in_ledger
),

described as (
    select
        concat_ws(' ', kind, 'in', currency, day) as subject,
        is_read,
        concat_ws(' ', row_count, 'rows of', shown_amount, 'on lines that add up to', line_sum) as figures
    from both_sides
)

select
    subject,
    max(case when is_read then figures end) as expected,
    max(case when not is_read then figures end) as found
from described
group by subject
having expected is distinct from found
