-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "public.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"integer","order_id":"integer","first_seen":"date"}
-- digests: ["4b6d5947","3859a9ab"]
-- generator: 2

do /* latest_order */ $delsert$ begin
  perform from pg_proc join pg_namespace n on n.oid = pronamespace join pg_database on datname = current_database()
  where nspname = 'public_delsert' and proname = 'enter' and (pg_has_role(nspowner, datdba, 'member')
    or nspowner = (select nspowner from pg_namespace where nspname = 'public')
    or pg_has_role(nspowner, 'member') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
declare
  target constant text := '"public"."latest_order"';
  model constant text := $model$
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "public"."orders"
group by customer_id
$model$;
  stored boolean; kept jsonb; columns text[]; narrowing text;
begin
  stored := public_delsert.begin(target, '');
  if not stored then
    execute 'create table "public"."delsert_new_e530c7804b70" as (' || model || ')';
    kept := public_delsert.swap(target, '"public"."delsert_new_e530c7804b70"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := public_delsert.reconcile(target, 'ignore', rebuilt_next);
    narrowing := public_delsert.ready_key(target, array['"customer_id"'], may_index => true);
    perform public_delsert.match_nulls(target, columns, array['"customer_id"'], 'true', 'grouped', deletes => false);
    call public_delsert.merge_batch(target, columns, array['"customer_id"'], narrowing, 'true',
                                     nulls_match => true, spared => array['first_seen']);
    drop table pg_temp.delsert_batch;
  end if;
  call public_delsert.carry_over(target, kept);
exception when others or query_canceled then raise warning 'models/marts/latest_order.sql failed'; raise;
end; end $delsert$;
