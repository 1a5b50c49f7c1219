-- One row for each part of an entry that pays an invoice, reopens it, or pays back a credit note.
-- Money that comes before its invoice is unapplied until that is raised, when it has a second row.
select
    day,
    cash_role as debit,
    if(day < issued, 'unapplied', 'receivables') as credit,
    amount, currency, value,
    if(day < issued, amount, settles) as credit_amount,
    if(day < issued, currency, invoice_currency) as credit_currency,
    kind, account, coalesce(cash_id, id) as id, number as item, file, line,
    if(cash_role = 'bank', null, account) as journal,
    case
        when cash_role = 'bank' and is_credit_note then 'Refund of ' || number
        when cash_role = 'bank' then if(amount > 0, 'Receipt for ', 'Receipt going back on ') || number
        else if(amount > 0, 'Takings', 'Takings given back')
    end as description
from settlements
union all
select
    issued, 'unapplied', 'receivables', amount, currency, value, settles, invoice_currency,
    'deposits', account, coalesce(cash_id, id), number, file, line, null, 'Deposit applied to ' || number
from settlements
where day < issued
