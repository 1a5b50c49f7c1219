-- One row for each signed movement that today's files have under another account or id.
select kind, account, id, order_id as sale_id, new_account as account_today, new_id as id_today from unknown_rows
where new_id is not null
