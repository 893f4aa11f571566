-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- target: "postgres"
-- relation: "public.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["50f269fe","a43ab634"]
-- generator: 2
-- config: {"contract":{"enforced":true},"persist_docs":{"relation":true}}
-- builds: {"kind":"table","schema":"public","name":"customer_totals"}
-- contract: {"types":{"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"},"constraints":[{"type":"primary_key","columns":["customer_id"]},{"type":"not_null","columns":["first_day"]}]}
-- queries: [{"runs":"all","at":[[900,258]],"sum":"62858a4f"}]
-- texts: [{"of":"description","at":[[3941,39]],"sum":"bd96fab1"}]

do /* customer_totals */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."customer_totals"';
    failed int;
    message text;
    kept jsonb;
  begin
    perform public_delsert.open(target, '');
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
select 1 as failed, 'customer_totals breaks its contract: ' || string_agg(name, ', ') as message
from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as b
    on a.col_name = b.col_name where b.col_name is null
    or replace(a.col_type::regtype::text, 'character varying', 'text') <> replace(b.col_type::regtype::text, 'character varying', 'text')
  union all
  select a.col_name || ' is not selected' as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as b
    on a.col_name = b.col_name where b.col_name is null
) as offending having count(name) > 0
$model$ into failed, message;
    if failed = 1 then
      raise exception '%', message;
    end if;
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
    kept := public_delsert.swap(target, '"public"."delsert_new_086bc0583a26"');
    call public_delsert.add_constraints(target, array[
      'primary key ("customer_id")']);
    call public_delsert.carry_over(target, kept);
    call public_delsert.write_comments(target, 'table', 'What each customer has bought and kept.', array[]::text[]);
  exception when others or query_canceled then
    raise warning 'models/marts/customer_totals.sql failed';
    raise;
  end;
end $delsert$;
