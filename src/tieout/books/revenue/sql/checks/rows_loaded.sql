-- One row for each kind of which more or fewer rows were loaded than were counted in its files.
with loaded as (
    select
        kind,
        sum(row_count) as row_count
    from amounts_as_read
    group by kind
)

select
    'rows of ' || coalesce(rows_in_files.kind, loaded.kind) as subject,
    rows_in_files.row_count as expected,
    loaded.row_count as found
from rows_in_files
full join loaded on rows_in_files.kind = loaded.kind
where coalesce(rows_in_files.row_count, 0) <> coalesce(loaded.row_count, 0)
