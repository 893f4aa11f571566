-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "public.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"date"}
-- digests: ["81eb9d05","af7953bc"]
-- generator: 2

do /* full_sample_purchase_history */ $delsert$ begin
  perform from pg_proc join pg_namespace n on n.oid = pronamespace join pg_database on datname = current_database()
  where nspname = 'public_delsert' and proname = 'enter' and (pg_has_role(nspowner, datdba, 'member')
    or nspowner = (select nspowner from pg_namespace where nspname = 'public')
    or pg_has_role(nspowner, 'member') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
declare
  target constant text := '"public"."full_sample_purchase_history"';
  model constant text := $model$
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "public"."daily_sample_purchase_history"
)
SELECT * FROM batch
$model$;
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb;
  deleted bigint; inserted bigint;
begin
  stored := public_delsert.begin(target, '');
  if not stored then
    execute 'create table "public"."delsert_new_2ad12f332a8c" as (' || model || ')';
    kept := public_delsert.swap(target, '"public"."delsert_new_2ad12f332a8c"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := public_delsert.reconcile(target, 'ignore', rebuilt_next);
    narrowing := public_delsert.ready_key(target, array['"created_at"'], may_index => true);
    cascades := public_delsert.before_delete(target);
    execute $sql$
      delete from "public"."full_sample_purchase_history" as dbt_internal_dest
      where ("created_at") in (select distinct "created_at" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + public_delsert.match_nulls(target, columns, array['"created_at"'], 'true', 'guarded');
    call public_delsert.after_delete(target, cascades, deleted);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call public_delsert.carry_over(target, kept);
exception when others or query_canceled then raise warning 'models/full_sample_purchase_history.sql failed'; raise;
end; end $delsert$;
