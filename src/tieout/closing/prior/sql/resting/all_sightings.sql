-- One row for each sighting of a customer today, and each signed one that bears on today's customers: it is of one of
-- them, of one whom a decision names, or of one who shares an email with them. The signed ones come first.
-- Stored as a view.
with names as (
    select unnest([customer_id, lower(party_email)]) as name from sightings
    union
    select unnest([id, same_as]) from same_customers
),

by_email as (
    select signed.customer_id from $signed_sightings as signed
    semi join names on lower(signed.party_email) = names.name
),

bearing as (
    select name from names
    union all
    select customer_id from by_email
)

select * from sightings
union all by name
select
    signed.* exclude (nth) replace (  -- noqa: RF02
        row_number() over (order by signed.nth, signed.row_order) - (1::bigint << 62) as row_order
    )
from $signed_sightings as signed
semi join bearing on signed.customer_id = bearing.name
