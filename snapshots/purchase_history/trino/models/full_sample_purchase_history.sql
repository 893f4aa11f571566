-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- target: "trino"
-- relation: "demo.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"date"}
-- digests: ["cb9183c9","747cf29a"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":["created_at"]}
-- builds: {"kind":"table","schema":"demo","name":"full_sample_purchase_history"}
-- queries: [{"runs":"all","at":[[482,192]],"sum":"b9b5e862"}]

create schema if not exists "lake"."demo";

-- Trino has neither IF nor variables, so a table notes whether this is a later run.
create or replace table "lake"."demo"."delsert_state_a8ab019373c1" as
select count(*) > 0 as stored from "lake".information_schema.tables
    where table_schema = 'demo' and table_name = 'full_sample_purchase_history' and table_type <> 'VIEW';

-- A first run builds the table.
create table if not exists "lake"."demo"."full_sample_purchase_history" as
WITH batch AS (
  SELECT purchase_id, item_name, number, cast(cast(created_at as timestamp(6)) as date) AS created_at
  FROM "lake"."demo"."daily_sample_purchase_history"
)
SELECT * FROM batch;

-- Stage the batch, which is empty on a first run.
create or replace table "lake"."demo"."delsert_batch_a8ab019373c1" as
select * from (
WITH batch AS (
  SELECT purchase_id, item_name, number, cast(cast(created_at as timestamp(6)) as date) AS created_at
  FROM "lake"."demo"."daily_sample_purchase_history"
)
SELECT * FROM batch
) where (select stored from "lake"."demo"."delsert_state_a8ab019373c1");

-- Refuse a batch with other columns than the table. An insert would round or cut a value of another type.
select fail('demo.full_sample_purchase_history does not fit its model: '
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
    where table_schema = 'demo' and table_name = 'full_sample_purchase_history')
  full join (select column_name, data_type as new_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_batch_a8ab019373c1') using (column_name))
where fault is not null
  and (select stored from "lake"."demo"."delsert_state_a8ab019373c1")
having count(*) > 0;

-- Refuse to replace a row that has no key by anything but its own copy.
select fail('demo.full_sample_purchase_history: a stored row has no key, '
  || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
from (
  select "purchase_id", "item_name", "number", "created_at"
  from "lake"."demo"."full_sample_purchase_history" as DBT_INTERNAL_DEST where "created_at" is null
    and exists (select 1 from "lake"."demo"."delsert_batch_a8ab019373c1"
      where "created_at" is null)
  except all
  select "purchase_id", "item_name", "number", "created_at"
  from "lake"."demo"."delsert_batch_a8ab019373c1" where "created_at" is null);

-- Delete and insert in one Iceberg commit: each key of the batch deletes, and its rows never match, so they insert.
-- Keys take the stored types by a union, and compare as JSON text, which matches NULL with NULL and can be hashed.
merge into "lake"."demo"."full_sample_purchase_history" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("created_at" as varchar)] as json)),
    null, null, null, null
  from (
    select "purchase_id", "item_name", "number", "created_at"
    from "lake"."demo"."full_sample_purchase_history" where false
    union all select "purchase_id", "item_name", "number", "created_at"
    from "lake"."demo"."delsert_batch_a8ab019373c1")
  union all
  select null, "purchase_id", "item_name", "number", "created_at"
  from "lake"."demo"."delsert_batch_a8ab019373c1"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4)
on delsert_key = json_format(cast(array[cast("created_at" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then
  insert ("purchase_id", "item_name", "number", "created_at")
  values (delsert_1, delsert_2, delsert_3, delsert_4);

-- Clean up.
drop table "lake"."demo"."delsert_batch_a8ab019373c1";
drop table "lake"."demo"."delsert_state_a8ab019373c1";
