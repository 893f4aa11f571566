-- delsert snapshot 1
-- node: "model.shop.orders"
-- target: "postgres"
-- relation: "public.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"integer","customer_id":"integer","day":"date","status":"text","cents":"bigint"}
-- digests: ["9421e953","c7ff5c60"]
-- generator: 2
-- config: {"unique_key":"order_id"}
-- builds: {"kind":"table","schema":"public","name":"orders"}
-- queries: [{"runs":"first","at":[[796,440]],"sum":"0304bd2b"},{"runs":"later","at":[[1314,532]],"sum":"85e1d5f4"}]

do /* orders */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."orders"';
    columns text[];
  begin
    if not public_delsert.open(target, '') then
      call public_delsert.build_table(target, $model$
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "public"."raw_order_lines" as l
join "public"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, o.ordered_at::date as day, o.status, a.cents
from "public"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
$model$);
    else
      execute $model$create temp table delsert_batch as (
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "public"."raw_order_lines" as l
join "public"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, o.ordered_at::date as day, o.status, a.cents
from "public"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
where o.ordered_at >= (select max(day) + ((interval '1 day') * (0)) from "public"."orders")
)$model$;
      columns := public_delsert.fit_columns(target, on_schema_change => 'ignore');
      call public_delsert.replace_rows(target, columns, unique_key => array['"order_id"'],
        null_keys => 'guarded',
        deletion => $sql$delete from "public"."orders" as dbt_internal_dest
          where ("order_id") in (select "order_id" from pg_temp.delsert_batch)$sql$,
        insertion => $sql$insert into "public"."orders" (%1$s)
          overriding system value select %1$s from pg_temp.delsert_batch$sql$);
    end if;
    call public_delsert.close(target);
  exception when others or query_canceled then
    raise warning 'models/marts/orders.sql failed';
    raise;
  end;
end $delsert$;
