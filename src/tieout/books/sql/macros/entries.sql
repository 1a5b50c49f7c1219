-- Macros for the entries of every close.

-- The company's day of a moment in ISO text.
create macro company_day(moment) as $day_of_moment;

create macro customer_of(id, email, phone) as coalesce(id, lower(email), phone, $no_customer);

-- One number that sets the downloads after our own tables, and then in the order in which they were handed over.
create macro in_order_given(batch, row_order) as
100000000000000000 + batch * 100000000000000
+ row_order // $lines_per_file * 1000000000 + row_order % $lines_per_file;
