-- One row for each sum of money that the files give in two currencies, without its signs: a day's charges that were
-- settled in the company's currency, a processor's conversion, or a pair whose ends are in two currencies.
with conversions as (
    select account, date, currency, company_day(date) as day, sum(amount) as amount, min(file || ':' || line) as place
    from cash
    where kind = 'conversions'
    group by account, date, currency
    -- Of several conversions at one moment, it is not known which sides belong together.
    qualify count(*) over (partition by account, date) = 2 and min(cash.amount < 0) = max(cash.amount < 0)
)

select
    company_day(date) as day,
    charged_currency as currency,
    sum(abs(charged_amount)) as amount,
    taken_entries.currency as other_currency,
    sum(abs(taken_entries.amount)) as other_amount,
    min(file || ':' || line) as place
from taken_entries
where charged_currency <> taken_entries.currency and taken_entries.currency = $currency
group by all
union all
select sold.day, sold.currency, -sold.amount, bought.currency, bought.amount, sold.place
from conversions as sold
inner join conversions as bought on sold.account = bought.account and sold.date = bought.date
where sold.amount < 0 and bought.amount > 0
union all
select sent.day, sent.currency, -sent.amount, arrived.currency, arrived.amount, sent.file || ':' || sent.line
from saved_movements as sent
inner join saved_movements as arrived
    on sent.paired_kind = arrived.kind and sent.paired_account = arrived.account and sent.paired_id = arrived.id
where sent.currency <> arrived.currency and sent.amount < 0 and arrived.amount > 0
