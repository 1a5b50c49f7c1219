-- One row for each lost movement that stays as it was signed, since no decision takes it back.
-- Stored as a view.
select lost_rows.* from lost_rows
anti join keys_taken_back on lost_rows.key = keys_taken_back.key
