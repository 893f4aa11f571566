-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "public.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["eb8da880","b5165cd6"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."user_full"';
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb; deleted bigint; inserted bigint;
begin
  set local datestyle = 'ISO';
  stored := pg_temp.delsert_begin(target, '');
  if not stored then
    execute $model$create table "public"."delsert_new_72de2042178f" as (
with users as (
    select user_id from "public"."user_profile"
    union
    select user_id from "public"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "public"."user_profile" as u on u.user_id = users.user_id
    left join "public"."user_pii" as p on p.user_id = users.user_id
)

select * from batch
)$model$;
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_72de2042178f"', rebuilt_next);
  else
    execute $model$create temp table delsert_batch as (
with users as (
    select user_id from "public"."user_profile"
    union
    select user_id from "public"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "public"."user_profile" as u on u.user_id = users.user_id
    left join "public"."user_pii" as p on p.user_id = users.user_id
)

-- A user may arrive in only one of the two sources. What is stored fills the gaps.
select
    b.user_id,
    coalesce(b.name, f.name) as name,
    coalesce(b.gender, f.gender) as gender,
    coalesce(b.email, f.email) as email,
    coalesce(b.remarks, f.remarks) as remarks
from batch as b
left join "public"."user_full" as f on f.user_id = b.user_id
)$model$;
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    narrowing := pg_temp.delsert_ready_key(target, array['"user_id"'], may_index => true);
    cascades := pg_temp.delsert_before_delete(target);
    execute $sql$
      delete from "public"."user_full" as dbt_internal_dest
      where ("user_id") in (select distinct "user_id" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + pg_temp.delsert_match_nulls(target, columns, array['"user_id"'], 'true', 'guarded');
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
