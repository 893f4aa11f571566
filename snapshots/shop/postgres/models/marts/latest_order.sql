-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "public.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"integer","order_id":"integer","first_seen":"date"}
-- digests: ["4b6d5947","c149f096"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."latest_order"';
  model constant text := $model$
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "public"."orders"
group by customer_id
$model$;
  stored boolean; kept jsonb; columns text[]; narrowing text;
begin
  set local datestyle = 'ISO';
  stored := pg_temp.delsert_begin(target, '');
  if not stored then
    execute 'create table "public"."delsert_new_e530c7804b70" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_e530c7804b70"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    narrowing := pg_temp.delsert_ready_key(target, array['"customer_id"'], may_index => true);
    perform pg_temp.delsert_match_nulls(target, columns, array['"customer_id"'], 'true', 'grouped', deletes => false);
    call pg_temp.delsert_merge_batch(target, columns, array['"customer_id"'], narrowing, 'true',
                                     nulls_match => true, spared => array['first_seen']);
    drop table pg_temp.delsert_batch;
  end if;
  call pg_temp.delsert_carry_over(target, kept);
end $main$;
-- routines: begin, reconcile, wider_type, would_change, alter, park_copy, ready_key, index_key, exact_parts, refuse_hidden, match_nulls, merge_batch, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
