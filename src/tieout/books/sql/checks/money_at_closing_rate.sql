-- One row for each bank account and processor whose foreign balance is stated, and is not worth that at the closing
-- rate. The one side is the postings. The other is what was stated, where the postings lead to it.
with posted as (
    select account, currency, sum(amount) as amount, sum(value) as value from postings
    where role in ('bank', 'clearing') and currency <> $currency
    group by all
    having not bool_or(lacks_rate)
)

select
    posted.account || ' in ' || posted.currency as subject,
    if(stated.closing = 0, 0, rounded_product(stated.closing, day_rates.rate, $decimals)) as expected,
    posted.value as found
from posted
inner join stated on posted.account = stated.account and posted.currency = stated.currency
left join day_rates on posted.currency = day_rates.currency and day_rates.day = $closing_day
where posted.amount = stated.closing and expected is distinct from found
