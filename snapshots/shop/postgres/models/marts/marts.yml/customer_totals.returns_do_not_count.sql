-- delsert snapshot 1
-- node: "unit_test.shop.customer_totals.returns_do_not_count"
-- target: "postgres"
-- parents: ["model.shop.customer_totals"]
-- generator: 2
-- config: {}

do /* customer_totals.returns_do_not_count */ $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main() language plpgsql as $main$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$create temp table delsert_given_1 as (
select shape.* from (select 1 as one) as one left join (
select * from "public"."customers"
) as shape on false limit 0
)$model$;
  call pg_temp.delsert_insert_row('pg_temp.delsert_given_1', '{"id": 1}');
  execute $model$create temp table delsert_given_2 as (
select shape.* from (select 1 as one) as one left join (
select * from "public"."orders"
) as shape on false limit 0
)$model$;
  call pg_temp.delsert_insert_row('pg_temp.delsert_given_2',
    '{"customer_id": 1, "day": "2024-05-01", "status": "shipped", "cents": 100}');
  call pg_temp.delsert_insert_row('pg_temp.delsert_given_2',
    '{"customer_id": 1, "day": "2024-05-02", "status": "returned", "cents": 900}');
  execute $model$create temp table delsert_actual as (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from pg_temp.delsert_given_1 as c
join pg_temp.delsert_given_2 as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
)$model$;
  execute $model$create temp table delsert_expected as (
select shape.* from (select 1 as one) as one left join (
select * from pg_temp.delsert_actual
) as shape on false limit 0
)$model$;
  call pg_temp.delsert_insert_row('pg_temp.delsert_expected',
    '{"customer_id": 1, "last_day": "2024-05-01", "orders": 1, "spent_cents": 100}');
  call pg_temp.delsert_make_comparable(array['customer_id', 'last_day', 'orders', 'spent_cents']);
  execute $model$
select 1 as failed, 'unit test returns_do_not_count failed: ' || string_agg(name, ', ') as message
from (
  select case when sum(delsert_side) > 0 then 'unexpected' else 'missing' end || ' x'
  || cast(abs(sum(delsert_side)) as text) || ' customer_id='
  || coalesce(cast("customer_id" as text), 'NULL') || ' last_day='
  || coalesce(cast("last_day" as text), 'NULL') || ' orders='
  || coalesce(cast("orders" as text), 'NULL') || ' spent_cents='
  || coalesce(cast("spent_cents" as text), 'NULL') as name
  from (select "customer_id", "last_day", "orders", "spent_cents", 1 as delsert_side
    from pg_temp.delsert_actual
    union all select "customer_id", "last_day", "orders", "spent_cents", -1
    from pg_temp.delsert_expected) as both_sides
  group by "customer_id", "last_day", "orders", "spent_cents"
  having sum(delsert_side) <> 0 order by 1 limit 20
) as offending having count(name) > 0
$model$ into failed, message;
  if failed = 1 then
    raise exception '%', message;
  end if;
  drop table pg_temp.delsert_given_1;
  drop table pg_temp.delsert_given_2;
  drop table pg_temp.delsert_actual;
  drop table pg_temp.delsert_expected;
exception when others or query_canceled then
  raise warning 'models/marts/marts.yml failed';
  raise;
end $main$;
-- routines: fixture_column, insert_row, make_comparable
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
