-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- parents: ["seed.shop.prices"]
-- columns: {"id":"integer","price":"integer"}
-- digests: ["faa5689d","0f9f95f7"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"main"."orders"';
  model constant text := $model$
select id, price from "main"."prices"
$model$;
  stored boolean; kept jsonb; columns text[]; deleted bigint; inserted bigint;
begin
  stored := pg_temp.delsert_begin(target, '');
  if not stored then
    execute 'create table "main"."delsert_new_59c92abbe886" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"main"."delsert_new_59c92abbe886"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    call pg_temp.delsert_prepare_key(target, array['"id"'], may_index => true);
    execute $sql$
      with batch_keys as (select distinct "id" from pg_temp.delsert_batch)
      delete from "main"."orders" where ("id") in (select * from batch_keys)
    $sql$;
    get diagnostics deleted = row_count;
    deleted := deleted + pg_temp.delsert_null_keys(target, array['"id"'], 'true', guarded => true);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  execute $sql$update audit set note = 'loaded'$sql$;
  call pg_temp.delsert_restore(target, kept);
end $main$;
-- routines: begin, reconcile, wider_type, would_change, alter, park_copy, prepare_key, null_keys, swap, refill, lock_views, traits, restore, sweep, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
