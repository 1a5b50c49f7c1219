-- One row for each movement as it enters the ledger: judged, converted, with its customer, and in the period or not.
-- Stored as a view.
with owners_or_nobody as (
    select owner_key, canonical_customer_id, customer_key, booked_as from owners
    union all
    select 0, null, null, null  -- With this row the join loses none, and an inner join on numbers is the fastest.
)

select
    conversion.*,
    owners.canonical_customer_id,
    owners.customer_key,
    owners.booked_as,
    coalesce(conversion.day >= $first_day, true) and coalesce(conversion.day <= $last_day, true) as is_in_period
from conversion
inner join owners_or_nobody as owners on coalesce(conversion.owner_key, 0) = owners.owner_key
