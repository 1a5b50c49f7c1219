-- One row for each credit note that the package has cleared against none of our invoices, as when it was paid back.
-- No export says when, so it falls on the note's own day.
select
    issued as day,
    'other' as debit,
    'receivables' as credit,
    cleared_in_package as amount,
    rounded_product(cleared_in_package, rate, $decimals) as value,
    currency, 'invoices' as kind, number as id, customer as party, file, line,
    'Cleared in the package, ' || number as description
from documents
where is_credit_note and cleared_in_package <> 0
