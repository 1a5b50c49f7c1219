-- One row for each entry in the signed pairs that today's files lack under its id. It `is_put_away`, and stays as it
-- was signed, unless a person took it back or a new bank line of its day and amount stands for it.
with signed as (
    select
        account, id, min(dated) as day, min(currency) as currency, sum(amount) filter (debit = 'bank') as amount,
        min(file || ':' || line) as location
    from signed_pairs
    where account is not null and id is not null and kind <> 'pair_differences'
    group by account, id
),

lines as (
    select account, id, cast(left(date, 10) as date) as day, currency, amount from taken_entries
    where kind = 'bank_lines'
),

lacking as (
    select signed.* from signed
    anti join taken_entries on signed.account = taken_entries.account and signed.id = taken_entries.id
    where signed.amount is distinct from 0
),

newcomers as (
    select lines.* from lines
    anti join signed on lines.account = signed.account and lines.id = signed.id
),

earlier as (select *, row_number() over (partition by day, currency, amount order by account, id) as nth from lacking),

later as (select *, row_number() over (partition by day, currency, amount order by account, id) as nth from newcomers)

select
    earlier.* exclude (nth),  -- noqa: RF02
    later.account as account_today,
    later.id as id_today,
    later.id is null and taken_back.id is null as is_put_away
from earlier
left join later
    on
        earlier.day = later.day and earlier.currency = later.currency and earlier.amount = later.amount
        and earlier.nth = later.nth
        and (earlier.account = later.account or earlier.account not in (select lines.account from lines))
left join taken_back on earlier.account = taken_back.account and earlier.id = taken_back.id
