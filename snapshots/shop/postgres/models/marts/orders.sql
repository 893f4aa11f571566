-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "public.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"integer","customer_id":"integer","day":"date","status":"text","cents":"bigint"}
-- digests: ["9421e953","7ba08c72"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."orders"';
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb; deleted bigint; inserted bigint;
begin
  set local datestyle = 'ISO';
  stored := pg_temp.delsert_begin(target, '');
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
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_3f03617b84bc"', rebuilt_next);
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
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    narrowing := pg_temp.delsert_ready_key(target, array['"order_id"'], may_index => true);
    cascades := pg_temp.delsert_before_delete(target);
    execute $sql$
      delete from "public"."orders" as dbt_internal_dest
      where ("order_id") in (select distinct "order_id" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + pg_temp.delsert_match_nulls(target, columns, array['"order_id"'], 'true', 'guarded');
    call pg_temp.delsert_after_delete(target, cascades, deleted);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call pg_temp.delsert_carry_over(target, kept);
end $main$;
-- routines: begin, reconcile, wider_type, would_change, alter, park_copy, ready_key, index_key, exact_parts, before_delete, refuse_hidden, cascades, match_nulls, after_delete, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
