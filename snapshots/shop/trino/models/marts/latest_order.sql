-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "demo.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"integer","order_id":null,"first_seen":null}
-- digests: ["5cc87c7a","d2731b5b"]
-- generator: 2

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_state_138b9c95898f" as
select coalesce((select if(table_type = 'VIEW', 'view', 'table') from "lake".information_schema.tables where table_schema = 'demo' and table_name = 'latest_order'), '') = 'table' as stored;
create table if not exists "lake"."demo"."latest_order" as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "lake"."demo"."orders"
group by customer_id;
create or replace table "lake"."demo"."delsert_batch_138b9c95898f" as
select * from (
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "lake"."demo"."orders"
group by customer_id
) as batch where (select stored from "lake"."demo"."delsert_state_138b9c95898f");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.latest_order does not fit its model: '
  || array_join(array_agg(name), ', ')
  || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'latest_order') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
  union all
  select a.col_name || ' is new' as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'latest_order') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) as checked where (select stored from "lake"."demo"."delsert_state_138b9c95898f");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed,
  'demo.latest_order: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from "lake"."demo"."delsert_batch_138b9c95898f"
  where "customer_id" is null) then exists (select 1 from (
    select "customer_id" as key_1, 1 as is_old
    from "lake"."demo"."latest_order" as DBT_INTERNAL_DEST where ("customer_id" is null)
    union all select "customer_id" as key_1, 0
    from "lake"."demo"."delsert_batch_138b9c95898f" where "customer_id" is null
  ) as null_keys group by key_1
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked where (select stored from "lake"."demo"."delsert_state_138b9c95898f");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed,
  'demo.latest_order: the batch has several rows for one stored key, so a merge cannot choose; '
  || 'use delete+insert' as message
where exists (select 1 from "lake"."demo"."delsert_batch_138b9c95898f" as DBT_INTERNAL_SOURCE
  group by DBT_INTERNAL_SOURCE."customer_id" having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by DBT_INTERNAL_SOURCE."customer_id") as delsert_copies
    from "lake"."demo"."delsert_batch_138b9c95898f" as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "lake"."demo"."latest_order" as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
  where delsert_copies > 1)
) as checked where (select stored from "lake"."demo"."delsert_state_138b9c95898f");
merge into "lake"."demo"."latest_order" as DBT_INTERNAL_DEST using (
    select "customer_id", "order_id", "first_seen" from "lake"."demo"."latest_order" where false
    union all select "customer_id", "order_id", "first_seen" from "lake"."demo"."delsert_batch_138b9c95898f") as DBT_INTERNAL_SOURCE on json_format(cast(array[cast(DBT_INTERNAL_DEST."customer_id" as varchar)] as json)) = json_format(cast(array[cast(DBT_INTERNAL_SOURCE."customer_id" as varchar)] as json))
when matched then update set "customer_id" = DBT_INTERNAL_SOURCE."customer_id", "order_id" = DBT_INTERNAL_SOURCE."order_id"
when not matched then insert ("customer_id", "order_id", "first_seen") values (DBT_INTERNAL_SOURCE."customer_id", DBT_INTERNAL_SOURCE."order_id", DBT_INTERNAL_SOURCE."first_seen");
drop table "lake"."demo"."delsert_batch_138b9c95898f";
drop table "lake"."demo"."delsert_state_138b9c95898f";
