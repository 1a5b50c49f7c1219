-- One row for each overpayment and prepayment that the package shows up to the period's end.
select * from source_advances
where day <= $last_day
