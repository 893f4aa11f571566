-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- target: "postgres"
-- relation: "public.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["eb8da880","a53749b9"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":"user_id"}
-- builds: {"kind":"table","schema":"public","name":"user_full"}
-- queries: [{"runs":"first","at":[[802,373]],"sum":"af6b5a38"},{"runs":"later","at":[[1253,705]],"sum":"f6706f04"}]

do /* user_full */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."user_full"';
    columns text[];
  begin
    if not public_delsert.open(target, '') then
      call public_delsert.build_table(target, $model$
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
$model$);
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
      columns := public_delsert.fit_columns(target, on_schema_change => 'ignore');
      call public_delsert.replace_rows(target, columns, unique_key => array['"user_id"'],
        null_keys => 'guarded',
        deletion => $sql$delete from "public"."user_full" as dbt_internal_dest
          where ("user_id") in (select "user_id" from pg_temp.delsert_batch)$sql$,
        insertion => $sql$insert into "public"."user_full" (%1$s)
          overriding system value select %1$s from pg_temp.delsert_batch$sql$);
    end if;
    call public_delsert.close(target);
  exception when others or query_canceled then
    raise warning 'models/user_full.sql failed';
    raise;
  end;
end $delsert$;
