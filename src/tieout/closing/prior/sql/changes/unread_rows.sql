-- One row for each signed movement that stays as it was, though no file that is read has it.
-- Stored as a view.
select * from vanished_rows
union all by name
select resting_rows.* from resting_rows
anti join saved_movements
    on
        resting_rows.kind = saved_movements.kind and resting_rows.account = saved_movements.account
        and resting_rows.id = saved_movements.id
