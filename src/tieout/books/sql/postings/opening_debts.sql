-- One row for each debt that was open on the day before the signed books open, or else before this period.
select
    day,
    'receivables' as debit,
    'opening' as credit,
    amount, currency, value, item, item as id, file, line,
    'opening' as kind,
    'Opening balance' as description
from valued_open_items
where role = 'receivables' and day = $first_opening_day
