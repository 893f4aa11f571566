-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "demo.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["e0d73fc8","22743d63"]
-- generator: 2

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_state_d3f30746e46e" as
select coalesce((select if(table_type = 'VIEW', 'view', 'table') from "lake".information_schema.tables where table_schema = 'demo' and table_name = 'user_full'), '') = 'table' as stored;
create table if not exists "lake"."demo"."user_full" as
with users as (
    select user_id from "lake"."demo"."user_profile"
    union
    select user_id from "lake"."demo"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "lake"."demo"."user_profile" as u on u.user_id = users.user_id
    left join "lake"."demo"."user_pii" as p on p.user_id = users.user_id
)

select * from batch;
create or replace table "lake"."demo"."delsert_batch_d3f30746e46e" as
select * from (
with users as (
    select user_id from "lake"."demo"."user_profile"
    union
    select user_id from "lake"."demo"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "lake"."demo"."user_profile" as u on u.user_id = users.user_id
    left join "lake"."demo"."user_pii" as p on p.user_id = users.user_id
)

-- A user may arrive in only one of the two sources. What is stored fills the gaps.
select
    b.user_id,
    coalesce(b.name, f.name) as name,
    coalesce(b.gender, f.gender) as gender,
    coalesce(b.email, f.email) as email,
    coalesce(b.remarks, f.remarks) as remarks
from batch as b
left join "lake"."demo"."user_full" as f on f.user_id = b.user_id
) as batch where (select stored from "lake"."demo"."delsert_state_d3f30746e46e");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.user_full does not fit its model: ' || array_join(array_agg(name), ', ')
  || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'user_full') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
  union all
  select a.col_name || ' is new' as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'user_full') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) as checked where (select stored from "lake"."demo"."delsert_state_d3f30746e46e");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed,
  'demo.user_full: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from "lake"."demo"."delsert_batch_d3f30746e46e"
  where "user_id" is null) then exists (select 1 from (
    select "user_id" as key_1, 1 as is_old
    from "lake"."demo"."user_full" as DBT_INTERNAL_DEST where ("user_id" is null)
    union all select "user_id" as key_1, 0
    from "lake"."demo"."delsert_batch_d3f30746e46e" where "user_id" is null
  ) as null_keys group by key_1
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked where (select stored from "lake"."demo"."delsert_state_d3f30746e46e");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.user_full' || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
from (select "user_id", "name", "gender", "email", "remarks" from "lake"."demo"."user_full" as DBT_INTERNAL_DEST
  where "user_id" is null and exists (select 1 from "lake"."demo"."delsert_batch_d3f30746e46e" where "user_id" is null)
  except all select "user_id", "name", "gender", "email", "remarks" from "lake"."demo"."delsert_batch_d3f30746e46e" where "user_id" is null) limit 1
) as checked where (select stored from "lake"."demo"."delsert_state_d3f30746e46e");
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into "lake"."demo"."user_full" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("user_id" as varchar)] as json)) as delsert_key, null, null, null, null, null from (
    select "user_id", "name", "gender", "email", "remarks" from "lake"."demo"."user_full" where false
    union all select "user_id", "name", "gender", "email", "remarks" from "lake"."demo"."delsert_batch_d3f30746e46e")
  union all
  select null, "user_id", "name", "gender", "email", "remarks" from "lake"."demo"."delsert_batch_d3f30746e46e"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4, delsert_5)
on delsert_key = json_format(cast(array[cast("user_id" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then insert ("user_id", "name", "gender", "email", "remarks")
  values (delsert_1, delsert_2, delsert_3, delsert_4, delsert_5);
drop table "lake"."demo"."delsert_batch_d3f30746e46e";
drop table "lake"."demo"."delsert_state_d3f30746e46e";
