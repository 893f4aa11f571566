-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "public.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"date"}
-- digests: ["81eb9d05","0c65f72d"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."full_sample_purchase_history"';
  model constant text := $model$
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "public"."daily_sample_purchase_history"
)
SELECT * FROM batch
$model$;
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb; deleted bigint; inserted bigint;
begin
  set local datestyle = 'ISO';
  stored := pg_temp.delsert_begin(target, '');
  if not stored then
    execute 'create table "public"."delsert_new_2ad12f332a8c" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_2ad12f332a8c"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    narrowing := pg_temp.delsert_ready_key(target, array['"created_at"'], may_index => true);
    cascades := pg_temp.delsert_before_delete(target);
    execute $sql$
      delete from "public"."full_sample_purchase_history" as dbt_internal_dest
      where ("created_at") in (select distinct "created_at" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + pg_temp.delsert_match_nulls(target, columns, array['"created_at"'], 'true', 'guarded');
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
