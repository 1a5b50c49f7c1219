-- One row for each signed movement that this close changes, as it stands from now on, or as `is_removed`.
with changed as (select distinct kind, account, id from prior_changes),

standing as not materialized (
    select * exclude (paid_in) from renamed_rows
    union all by name
    select * exclude (signed_in, row_id, row_amount, key) from vanished_rows
),

of_changed as (
    select standing.* from standing
    semi join changed on standing.id = changed.id
)

select
    changed.*,
    standing.* exclude (kind, account, id),  -- noqa: RF02
    standing.kind is null as is_removed
from changed
left join of_changed as standing
    on changed.kind = standing.kind and changed.account = standing.account and changed.id = standing.id
