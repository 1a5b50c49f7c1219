-- One row for each service and month in which more or less of it is earned than was invoiced, and one for each share of
-- it that is taken back. The invoice and what takes from it are posted whole, by their own rules or in the package.
select
    ends as day,
    'deferred' as debit,
    earned_in as credit,
    earned - invoiced as amount,
    $currency as currency,
    earned - invoiced as value,
    'deferral' as kind,
    if(invoiced = 0, 'Earned from earlier invoices', 'Deferred to later days') as description,
    invoice as id, journal, file, line
from schedule
where ends > $first_opening_day and ends <= $closing_day and earned <> invoiced
union all
select
    day, 'deferred', role, share, $currency, share, 'deferral', description || ', not yet earned', id, journal, file,
    line
from deferred_shares
where day > $first_opening_day and share <> 0
