-- One row for each split that the signed closes have, once those that a later one took back are taken out.
select * exclude (sign, file, line), arg_max(file, sign) as file, arg_max(line, sign) as line
from ($changes) as changes
group by all
having sum(sign) > 0
