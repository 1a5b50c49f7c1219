-- One row for each customer of the downloads. The first name and country that it is seen with are its own.
-- One that is known only by an email is an alias of the one customer to whom another source gives that email and an id.
with seen as (
    select
        customer_id as id,
        customer_id = $no_customer as is_nobody,
        if(is_nobody, customer_id, min_by(coalesce(party_name, party_email), row_order)) as name,
        case
            when not is_nobody or count(distinct coalesce(party_country, '')) = 1 then min_by(party_country, row_order)
        end as own_region,
        min_by(file, row_order) as file,
        min_by(line, row_order) as line,
        min(row_order) as row_order
    from $sightings
    group by customer_id
),

by_email as (
    select with_id.party_id, without_id.customer_id as email
    from $sightings as with_id
    inner join $sightings as without_id
        on lower(with_id.party_email) = without_id.customer_id and with_id.source <> without_id.source
    where with_id.party_id is not null and without_id.party_id is null
),

email_aliases as (
    select email, min(party_id) as canonical_id from by_email
    group by email
    having count(distinct party_id) = 1
)

select
    seen.file,
    seen.line,
    seen.row_order,
    seen.id,
    coalesce(email_aliases.canonical_id, seen.id) as canonical_customer_id,
    seen.name,
    coalesce(seen.own_region, min(seen.own_region) over (partition by canonical_customer_id)) as region
from seen
left join email_aliases on seen.id = email_aliases.email
