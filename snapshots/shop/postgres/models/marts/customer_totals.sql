-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "public.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["50f269fe","f1b51024"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."customer_totals"';
  failed int; message text; kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $model$create temp table delsert_shape as (
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from "public"."customers" as c
join "public"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as shape on false limit 0
)$model$;
  execute $sql$create temp table delsert_contract (
  "customer_id" integer,
  "first_day" date,
  "last_day" date,
  "orders" bigint,
  "spent_cents" bigint
)$sql$;
  execute $model$
select 1 as failed, 'customer_totals breaks its contract: ' || names || '' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as b on a.col_name = b.col_name
  where b.col_name is null or replace(a.col_type::regtype::text, 'character varying', 'text') <> replace(b.col_type::regtype::text, 'character varying', 'text')
  union all
  select a.col_name || ' is not selected' as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as b on a.col_name = b.col_name
  where b.col_name is null
) as offending) as listed where names is not null
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; end if;
  drop table pg_temp.delsert_shape;
  drop table pg_temp.delsert_contract;
  execute $sql$create table "public"."delsert_new_086bc0583a26" (
  "customer_id" integer,
  "first_day" date not null,
  "last_day" date,
  "orders" bigint,
  "spent_cents" bigint
)$sql$;
  execute $model$insert into "public"."delsert_new_086bc0583a26" (
select "customer_id", "first_day", "last_day", "orders", "spent_cents" from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from "public"."customers" as c
join "public"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as model
)$model$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_086bc0583a26"', rebuilt_next);
  call pg_temp.delsert_constrain(target, array['primary key ("customer_id")']);
  call pg_temp.delsert_carry_over(target, kept);
  call pg_temp.delsert_comment(target, 'table', 'What each customer has bought and kept.', array[]::text[]);
end $main$;
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, constrain, comment, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
