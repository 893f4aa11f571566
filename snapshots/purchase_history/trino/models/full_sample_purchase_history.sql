-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "demo.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"DATE"}
-- digests: ["cb9183c9","47708376"]
-- generator: 2

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_state_a8ab019373c1" as
select coalesce((select if(table_type = 'VIEW', 'view', 'table') from "lake".information_schema.tables where table_schema = 'demo' and table_name = 'full_sample_purchase_history'), '') = 'table' as stored;
create table if not exists "lake"."demo"."full_sample_purchase_history" as
WITH batch AS (
  SELECT purchase_id, item_name, number, cast(cast(created_at as timestamp(6)) as date) AS created_at
  FROM "lake"."demo"."daily_sample_purchase_history"
)
SELECT * FROM batch;
create or replace table "lake"."demo"."delsert_batch_a8ab019373c1" as
select * from (
WITH batch AS (
  SELECT purchase_id, item_name, number, cast(cast(created_at as timestamp(6)) as date) AS created_at
  FROM "lake"."demo"."daily_sample_purchase_history"
)
SELECT * FROM batch
) as batch where (select stored from "lake"."demo"."delsert_state_a8ab019373c1");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.full_sample_purchase_history does not fit its model: '
  || array_join(array_agg(name), ', ')
  || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'full_sample_purchase_history') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_a8ab019373c1') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
  union all
  select a.col_name || ' is new' as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_a8ab019373c1') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'full_sample_purchase_history') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) as checked where (select stored from "lake"."demo"."delsert_state_a8ab019373c1");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed,
  'demo.full_sample_purchase_history: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from "lake"."demo"."delsert_batch_a8ab019373c1"
  where "created_at" is null) then exists (select 1 from (
    select "created_at" as key_1, 1 as is_old
    from "lake"."demo"."full_sample_purchase_history" as DBT_INTERNAL_DEST where ("created_at" is null)
    union all select "created_at" as key_1, 0
    from "lake"."demo"."delsert_batch_a8ab019373c1" where "created_at" is null
  ) as null_keys group by key_1
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked where (select stored from "lake"."demo"."delsert_state_a8ab019373c1");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.full_sample_purchase_history' || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
from (select "purchase_id", "item_name", "number", "created_at" from "lake"."demo"."full_sample_purchase_history" as DBT_INTERNAL_DEST
  where "created_at" is null and exists (select 1 from "lake"."demo"."delsert_batch_a8ab019373c1" where "created_at" is null)
  except all select "purchase_id", "item_name", "number", "created_at" from "lake"."demo"."delsert_batch_a8ab019373c1" where "created_at" is null) limit 1
) as checked where (select stored from "lake"."demo"."delsert_state_a8ab019373c1");
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into "lake"."demo"."full_sample_purchase_history" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("created_at" as varchar)] as json)) as delsert_key, null, null, null, null from (
    select "purchase_id", "item_name", "number", "created_at" from "lake"."demo"."full_sample_purchase_history" where false
    union all select "purchase_id", "item_name", "number", "created_at" from "lake"."demo"."delsert_batch_a8ab019373c1")
  union all
  select null, "purchase_id", "item_name", "number", "created_at" from "lake"."demo"."delsert_batch_a8ab019373c1"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4)
on delsert_key = json_format(cast(array[cast("created_at" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then insert ("purchase_id", "item_name", "number", "created_at")
  values (delsert_1, delsert_2, delsert_3, delsert_4);
drop table "lake"."demo"."delsert_batch_a8ab019373c1";
drop table "lake"."demo"."delsert_state_a8ab019373c1";
