-- One row for each currency and day on which a movement was charged or settled.
select currency, day from amounts_as_read
union
select settled_currency as currency, day from amounts_as_read
where settled_currency is not null
