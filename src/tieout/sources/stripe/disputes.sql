-- One row for each payment that the export shows as disputed, with how much in both its currencies.
-- The export does not say which of the two a part of a payment is in. The nearer, by ratio, is taken.
select
    *,
    coalesce(abs(disputed_amount), amount) as stated,
    coalesce(settled <> amount and stated not in (amount, settled), false) as is_doubtful,
    case
        when is_doubtful
            then (in_units(stated) * in_units(stated) < in_units(settled) * in_units(amount)) = (settled < amount)
        else coalesce(stated = settled, false)
    end as is_in_settled_currency,
    if(is_in_settled_currency, share(stated, settled, amount, currency), stated) as disputed,
    if(is_in_settled_currency, stated, share(stated, amount, settled, settled_in)) as disputed_as_settled
from stripe_charges
where dispute_status is not null or disputed_amount <> 0
