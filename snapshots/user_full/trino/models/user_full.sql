-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- target: "trino"
-- relation: "demo.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["e0d73fc8","4077110a"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":"user_id"}
-- builds: {"kind":"table","schema":"demo","name":"user_full"}
-- queries: [{"runs":"first","at":[[444,393]],"sum":"da6a90de"},{"runs":"later","at":[[977,730]],"sum":"0d70deb9"}]

create schema if not exists "lake"."demo";

-- Trino has neither IF nor variables, so a table notes whether this is a later run.
create or replace table "lake"."demo"."delsert_state_d3f30746e46e" as
select count(*) > 0 as stored from "lake".information_schema.tables
    where table_schema = 'demo' and table_name = 'user_full' and table_type <> 'VIEW';

-- A first run builds the table.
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

-- Stage the batch, which is empty on a first run.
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
) where (select stored from "lake"."demo"."delsert_state_d3f30746e46e");

-- Refuse a batch with other columns than the table. An insert would round or cut a value of another type.
select fail('demo.user_full does not fit its model: '
  || array_join(array_agg(column_name || fault), ', ')
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
from (
  select column_name, case
    when old_type is null then ' is new'
    when new_type is null then ' is no longer selected'
    when old_type <> new_type
      and (old_type, new_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
      then ' has another type' end as fault
  from (select column_name, data_type as old_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'user_full')
  full join (select column_name, data_type as new_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e') using (column_name))
where fault is not null
  and (select stored from "lake"."demo"."delsert_state_d3f30746e46e")
having count(*) > 0;

-- Refuse to replace a row that has no key by anything but its own copy.
select fail('demo.user_full: a stored row has no key, '
  || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
from (
  select "user_id", "name", "gender", "email", "remarks"
  from "lake"."demo"."user_full" as DBT_INTERNAL_DEST where "user_id" is null
    and exists (select 1 from "lake"."demo"."delsert_batch_d3f30746e46e"
      where "user_id" is null)
  except all
  select "user_id", "name", "gender", "email", "remarks"
  from "lake"."demo"."delsert_batch_d3f30746e46e" where "user_id" is null);

-- Delete and insert in one Iceberg commit: each key of the batch deletes, and its rows never match, so they insert.
-- Keys take the stored types by a union, and compare as JSON text, which matches NULL with NULL and can be hashed.
merge into "lake"."demo"."user_full" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("user_id" as varchar)] as json)),
    null, null, null, null, null
  from (
    select "user_id", "name", "gender", "email", "remarks"
    from "lake"."demo"."user_full" where false
    union all select "user_id", "name", "gender", "email", "remarks"
    from "lake"."demo"."delsert_batch_d3f30746e46e")
  union all
  select null, "user_id", "name", "gender", "email", "remarks"
  from "lake"."demo"."delsert_batch_d3f30746e46e"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4, delsert_5)
on delsert_key = json_format(cast(array[cast("user_id" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then
  insert ("user_id", "name", "gender", "email", "remarks")
  values (delsert_1, delsert_2, delsert_3, delsert_4, delsert_5);

-- Clean up.
drop table "lake"."demo"."delsert_batch_d3f30746e46e";
drop table "lake"."demo"."delsert_state_d3f30746e46e";
