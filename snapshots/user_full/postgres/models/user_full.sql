-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "public.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["eb8da880","9af57865"]
-- generator: 2

do /* user_full */ $delsert$ begin
  perform from pg_proc join pg_namespace n on n.oid = pronamespace join pg_database on datname = current_database()
  where nspname = 'public_delsert' and proname = 'enter' and (pg_has_role(nspowner, datdba, 'member')
    or nspowner = (select nspowner from pg_namespace where nspname = 'public')
    or pg_has_role(nspowner, 'member') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
declare
  target constant text := '"public"."user_full"';
  stored boolean; kept jsonb; columns text[]; narrowing text; cascades jsonb;
  deleted bigint; inserted bigint;
begin
  stored := public_delsert.begin(target, '');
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
    kept := public_delsert.swap(target, '"public"."delsert_new_72de2042178f"', rebuilt_next);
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
    columns := public_delsert.reconcile(target, 'ignore', rebuilt_next);
    narrowing := public_delsert.ready_key(target, array['"user_id"'], may_index => true);
    cascades := public_delsert.before_delete(target);
    execute $sql$
      delete from "public"."user_full" as dbt_internal_dest
      where ("user_id") in (select distinct "user_id" from pg_temp.delsert_batch)
    $sql$ || narrowing;
    get diagnostics deleted = row_count;
    deleted := deleted + public_delsert.match_nulls(target, columns, array['"user_id"'], 'true', 'guarded');
    call public_delsert.after_delete(target, cascades, deleted);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call public_delsert.carry_over(target, kept);
exception when others or query_canceled then raise warning 'models/user_full.sql failed'; raise;
end; end $delsert$;
