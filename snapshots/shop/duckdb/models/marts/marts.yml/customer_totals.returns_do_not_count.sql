-- delsert snapshot 1
-- node: "unit_test.shop.customer_totals.returns_do_not_count"
-- target: "duckdb"
-- parents: ["model.shop.customer_totals"]
-- generator: 2
-- config: {}

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0

-- An input of the test.
; create temp table delsert_given_1 as
select shape.* from (select 1 as one) as one left join (
select * from "main"."customers"
) as shape on false limit 0
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into temp.main.delsert_given_1 ("id")
  values (1)
; execute delsert_step

-- An input of the test.
; create temp table delsert_given_2 as
select shape.* from (select 1 as one) as one left join (
select * from "main"."orders"
) as shape on false limit 0
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into temp.main.delsert_given_2 ("customer_id", "day", "status", "cents")
  values (1, '2024-05-01', 'shipped', 100)
; execute delsert_step
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into temp.main.delsert_given_2 ("customer_id", "day", "status", "cents")
  values (1, '2024-05-02', 'returned', 900)
; execute delsert_step

-- The rows that the model gives.
; create temp table delsert_actual as
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from temp.main.delsert_given_1 as c
join temp.main.delsert_given_2 as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id

-- The rows that it should give.
; create temp table delsert_expected as
select shape.* from (select 1 as one) as one left join (
select * from temp.main.delsert_actual
) as shape on false limit 0
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into temp.main.delsert_expected ("customer_id", "last_day", "orders", "spent_cents")
  values (1, '2024-05-01', 1, 100)
; execute delsert_step

-- Fail on each row that is missing or unexpected.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
select error('unit test returns_do_not_count failed: ' || string_agg(name, ', '))
from (
  select case when sum(delsert_side) > 0 then 'unexpected' else 'missing' end || ' x'
  || cast(abs(sum(delsert_side)) as text) || ' customer_id='
  || coalesce(cast("customer_id" as text), 'NULL') || ' last_day='
  || coalesce(cast("last_day" as text), 'NULL') || ' orders='
  || coalesce(cast("orders" as text), 'NULL') || ' spent_cents='
  || coalesce(cast("spent_cents" as text), 'NULL') as name
  from (select "customer_id", "last_day", "orders", "spent_cents", 1 as delsert_side
    from temp.main.delsert_actual
    union all select "customer_id", "last_day", "orders", "spent_cents", -1
    from temp.main.delsert_expected) as both_sides
  group by "customer_id",
    encode(if(typeof("customer_id") = 'VARCHAR', "customer_id"::varchar, '')),
    "last_day",
    encode(if(typeof("last_day") = 'VARCHAR', "last_day"::varchar, '')),
    "orders",
    encode(if(typeof("orders") = 'VARCHAR', "orders"::varchar, '')),
    "spent_cents",
    encode(if(typeof("spent_cents") = 'VARCHAR', "spent_cents"::varchar, ''))
  having sum(delsert_side) <> 0 order by 1 limit 20
) as offending having count(name) > 0), 1)

-- Clean up, and commit only if every check has passed.
; drop table temp.delsert_given_1
; drop table temp.delsert_given_2
; drop table temp.delsert_actual
; drop table temp.delsert_expected
; set variable delsert_ok = if(getvariable('delsert_ok') = 1, -1, error('main.returns_do_not_count: a step failed'))
; commit;
