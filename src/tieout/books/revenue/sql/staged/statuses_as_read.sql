-- One row for each status word of the orders and of each kind, with whether tieout knows it.
with words as (
    select kind as subject, cast(status as varchar) as status from amounts_as_read
    union
    select 'orders' as subject, cast(status as varchar) as status from orders
    group by status
)

select
    words.subject,
    coalesce(words.status, '(blank)') as word,
    familiar_statuses.subject is not null as is_familiar
from words
left join familiar_statuses
    on words.subject = familiar_statuses.subject and words.status is not distinct from familiar_statuses.status
