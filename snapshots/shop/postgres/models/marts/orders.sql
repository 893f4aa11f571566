-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "public.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"integer","customer_id":"integer","day":"date","status":"text","cents":"bigint"}
-- digests: ["9421e953","eb1b3497"]
-- generator: 2

do /* orders */ $delsert$ begin
  perform from pg_proc join pg_namespace n on n.oid = pronamespace join pg_database on datname = current_database()
  where nspname = 'public_delsert' and proname = 'enter' and (pg_has_role(nspowner, datdba, 'member')
    or nspowner = (select nspowner from pg_namespace where nspname = 'public')
    or pg_has_role(nspowner, 'member') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
declare
  target constant text := '"public"."orders"';
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb;
  deleted bigint; inserted bigint;
begin
  stored := public_delsert.begin(target, '');
  if not stored then
    execute $model$create table "public"."delsert_new_3f03617b84bc" as (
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
)$model$;
    kept := public_delsert.swap(target, '"public"."delsert_new_3f03617b84bc"', rebuilt_next);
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
    columns := public_delsert.reconcile(target, 'ignore', rebuilt_next);
    narrowing := public_delsert.ready_key(target, array['"order_id"'], may_index => true);
    cascades := public_delsert.before_delete(target);
    execute $sql$
      delete from "public"."orders" as dbt_internal_dest
      where ("order_id") in (select distinct "order_id" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + public_delsert.match_nulls(target, columns, array['"order_id"'], 'true', 'guarded');
    call public_delsert.after_delete(target, cascades, deleted);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call public_delsert.carry_over(target, kept);
exception when others or query_canceled then raise warning 'models/marts/orders.sql failed'; raise;
end; end $delsert$;
