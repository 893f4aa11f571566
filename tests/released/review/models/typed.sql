select a::date as a, b::timestamp as b, c::integer as c, d::numeric(10, 2) as d, e::boolean as e, f::text as f
from raw
