-- One row for each signed day on which today's movements may differ from the signed ones. On any other day the two
-- have the same digest, and need not be compared row by row.
-- A pair's difference can go though its day's rows stay, so its day is always compared.
with sides as (
    select 1 as sign, kind, account, id, is_receipt, day, amount, currency, value, disposition from rows_today
    union all
    select -1, kind, account, id, is_receipt, day, amount, currency, value, disposition from as_signed
)

select day from sides
group by day
having
    sum(sign * cast(hash(hash(kind, account, id, is_receipt, amount, currency, value, disposition)) as hugeint)) <> 0
    or bool_or(kind = 'pair_differences')
