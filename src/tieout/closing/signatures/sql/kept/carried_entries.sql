-- One row for each entry that the next close needs, though its download may be put away by then: one that is still
-- open, or whose own day and the company's lie on either side of the period's end, or a payout that was made in the
-- period and leaves the balance after it.
select source_entries.* from source_entries
where
    (account, id) in (select (open_entries.account, open_entries.id) from open_entries)
    or (account, kind || ' ' || id) in (select (open_entries.account, open_entries.id) from open_entries)
    or (kind = 'payouts' and cast(left(date, 10) as date) > $last_day and company_day(sale_date) <= $last_day + 1)
    or (
        gateway is null and kind <> 'bank_lines'
        and left(date, 10) between cast($last_day as varchar) and cast($last_day + 1 as varchar)
        and (company_day(date) <= $last_day) <> (cast(left(date, 10) as date) <= $last_day)
    )
