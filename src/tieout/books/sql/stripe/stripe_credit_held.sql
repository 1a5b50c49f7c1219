-- One row for each customer that has credit at Stripe on a day on which the books open or close, at that day's rate, or
-- else at the rates at which it was given. A credit is positive.
with changes as (
    select
        documents.customer_id, events.account, events.currency, events.day, events.amount, events.value, events.file,
        events.line
    from stripe_documents as documents
    inner join stripe_events as events on documents.id = events.invoice
    where events.role = 'stripe_credit'
    union all
    select customer_id, account, currency, day, amount, value, file, line from credit_from_elsewhere
),

days as (select distinct unnest([$first_opening_day, $closing_day]) as day),

held as (
    select
        changes.customer_id, changes.account, changes.currency, days.day,
        cast(sum(changes.amount) as decimal(18, 4)) as amount,
        sum(changes.value) as value,
        max_by(changes.file, changes.day) as file,
        max_by(changes.line, changes.day) as line
    from changes
    inner join days on changes.day <= days.day
    group by all
)

select held.* replace (coalesce(rounded_product(held.amount, day_rates.rate, $decimals), held.value) as value)
from held
left join day_rates on held.currency = day_rates.currency and held.day = day_rates.day
where held.amount <> 0
