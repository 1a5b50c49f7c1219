-- One row for each payment of Stripe's payments export, with its status in our words and what was settled for it.
select
    *,
    case when converted_currency is not null then nullif(converted_amount, 0) end as settled,
    case when settled is not null then converted_currency end as settled_in,
    case
        when status in ('paid', 'refunded', 'partially_refunded', 'succeeded')
            then if(captured is false, 'uncaptured', 'captured')
        when status in ('processing', 'incomplete') or starts_with(cast(status as varchar), 'requires_') then 'pending'
        when status = 'blocked' then 'failed'
        else cast(status as varchar)
    end as payment_status,
    payment_status in ('failed', 'cancelled', 'pending', 'uncaptured') as is_unpaid,
    coalesce(card_address_country, card_issue_country) as country
from stripe_payments
