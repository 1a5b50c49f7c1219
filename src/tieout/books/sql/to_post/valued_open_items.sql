-- One row for each debt and each unapplied receipt that is open on a day on which the books open or close, at that
-- day's rate.
select open_items.*, rounded_product(open_items.amount, day_rates.rate, $decimals) as value
from open_items
left join day_rates on open_items.currency = day_rates.currency and open_items.day = day_rates.day
