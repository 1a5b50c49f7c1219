-- One row for each invoice line, credit note, draft, order or sum of cash that is on no placement.
select
    * replace (nullif(number, '') as number),
    case when heading in ('collected', 'set_aside') then 'cash' else heading end as kind
from shares
where placement is null and heading not in ('refunded', 'written off')
