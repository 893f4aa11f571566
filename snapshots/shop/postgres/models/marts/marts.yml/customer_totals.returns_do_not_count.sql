-- delsert snapshot 1
-- node: "unit_test.shop.customer_totals.returns_do_not_count"
-- parents: ["model.shop.customer_totals"]
-- generator: 2

do /* customer_totals.returns_do_not_count */ $delsert$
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
  execute $sql$insert into pg_temp.delsert_given_1 ("id")
  values (1)$sql$;
  execute $model$create temp table delsert_given_2 as (
select shape.* from (select 1 as one) as one left join (
select * from "public"."orders"
) as shape on false limit 0
)$model$;
  execute $sql$insert into pg_temp.delsert_given_2 ("customer_id", "day", "status", "cents")
  values (1, '2024-05-01', 'shipped', 100)$sql$;
  execute $sql$insert into pg_temp.delsert_given_2 ("customer_id", "day", "status", "cents")
  values (1, '2024-05-02', 'returned', 900)$sql$;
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
  execute $sql$insert into pg_temp.delsert_expected ("customer_id", "last_day", "orders", "spent_cents")
  values (1, '2024-05-01', 1, 100)$sql$;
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
end $delsert$;
