-- One row for each movement as it enters the ledger: judged, converted, with its customer, and in the period or not.
-- Stored as a view.
select
    conversion.*,
    owners.canonical_customer_id,
    owners.customer_key,
    owners.booked_as,
    coalesce(conversion.day >= $first_day, true) and coalesce(conversion.day <= $last_day, true) as is_in_period
from conversion
left join owners on conversion.owner_key = owners.owner_key
