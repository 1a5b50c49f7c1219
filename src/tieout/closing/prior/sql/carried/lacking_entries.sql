-- One row for each entry that the signed close carried forward, and that today's files lack under any id.
with lines as (
    select account, left(date, 10) as day, amount from source_entries
    where kind = 'bank_lines'
)

select carried.* from $entries as carried
anti join source_entries on carried.account = source_entries.account and carried.id = source_entries.id
anti join lines
    on carried.account = lines.account and left(carried.date, 10) = lines.day and carried.amount = lines.amount
anti join taken_back on carried.account = taken_back.account and carried.id = taken_back.id
