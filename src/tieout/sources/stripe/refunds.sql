-- One row for each payment that the export shows as refunded, with how much in both its currencies.
select
    *,
    case when settled is not null then nullif(abs(converted_amount_refunded), 0) end as stated_as_settled,
    coalesce(nullif(abs(amount_refunded), 0), share(stated_as_settled, settled, amount, currency)) as stated,
    coalesce(stated, case when status = 'refunded' then amount end) as refunded,
    coalesce(stated_as_settled, share(refunded, amount, settled, settled_in)) as refunded_as_settled
from stripe_charges
where
    not is_unpaid
    and (amount_refunded <> 0 or converted_amount_refunded <> 0 or ends_with(cast(status as varchar), 'refunded'))
