-- One row for each movement that today's files date in a signed period. One that stands for a signed one goes by that
-- one's names.
-- Stored as a view.
select
    rows_today.* replace (
        coalesce(unknown_rows.account, rows_today.account) as account,
        coalesce(unknown_rows.id, rows_today.id) as id
    ),
    coalesce(unknown_rows.layout, files_today.layout) as layout
from rows_today
left join files_today on rows_today.file = files_today.file
left join unknown_rows
    on
        rows_today.kind = unknown_rows.kind and rows_today.account = unknown_rows.new_account
        and rows_today.id = unknown_rows.new_id
