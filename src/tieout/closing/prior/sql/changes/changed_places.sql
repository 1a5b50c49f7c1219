-- One row for each `file:line` of today's files at which a signed day has changed: the row's own, and its payout's.
select day, location from prior_rows
where kind <> 'balance_differences'
union
select payouts.day, payouts.location from prior_changes
inner join payouts on prior_changes.account = payouts.account and prior_changes.paid_in = payouts.payout_id
