-- One row for each bank line and processor's entry since the start whose money has no account of its own yet.
-- An exception's key is made of its amount, or of that after its fee.
with standing as (
    select kind, account, id, credit, amount, currency, day, file, line from bank_lines
    where credit in ('other', 'suspense')
    union all
    select kind, account, id, credit, amount, currency, day, file, line from processor_cash
    where credit in ('suspense', 'purchases') and not is_prior
)

select
    standing.kind, standing.account, standing.id, standing.credit,
    [standing.amount, coalesce(cash.net, standing.amount)] as amounts,
    standing.currency,
    concat_ws('  ', cash.party, cash.text, cash.reference) as words,
    cash.type,
    standing.file || ':' || standing.line as location
from standing
left join cash on standing.kind = cash.kind and standing.account = cash.account and standing.id = cash.id
where standing.day between $start and $closing_day
order by standing.day, standing.account, standing.id
