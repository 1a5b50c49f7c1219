-- One row for each entry that the signed close carried forward, and that today's files lack under any id.
-- A bank line of the same day and amount stands for one of them, unless it is another carried one.
with carried as (select * from $entries),

without_their_ids as (
    select
        carried.*,
        row_number() over (partition by carried.account, left(carried.date, 10), carried.amount order by carried.id)
            as place
    from carried
    anti join source_entries on carried.account = source_entries.account and carried.id = source_entries.id
    anti join taken_back on carried.account = taken_back.account and carried.id = taken_back.id
),

lines as (
    select source_entries.account, left(source_entries.date, 10) as day, source_entries.amount, count(*) as line_count
    from source_entries
    anti join carried on source_entries.account = carried.account and source_entries.id = carried.id
    where source_entries.kind = 'bank_lines'
    group by all
)

select lacking.* exclude (place) from without_their_ids as lacking  -- noqa: RF02
left join lines
    on lacking.account = lines.account and left(lacking.date, 10) = lines.day and lacking.amount = lines.amount
where lacking.place > coalesce(lines.line_count, 0)
