-- One row for each signed movement, as it was signed or else as it was last restated. `nth` numbers the closes.
with restatements as (
    select kind, account, id, max(nth) as nth from restated_rows
    group by all
),

kept as not materialized (
    select * from ($own_rows)
    union all by name
    select * from restated_rows
    where not is_removed
)

select kept.* from kept
left join restatements
    on kept.kind = restatements.kind and kept.account = restatements.account and kept.id = restatements.id
where kept.nth >= coalesce(restatements.nth, 0)
