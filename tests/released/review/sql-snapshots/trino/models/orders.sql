-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- parents: ["seed.shop.prices"]
-- columns: {"id":"integer","price":"integer"}
-- digests: ["faa5689d","01139556"]

create schema if not exists "main";
create or replace table "main"."delsert_state_59c92abbe886" as select coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'main' and table_name = 'orders'), '') = 'table' as stored;
create table if not exists "main"."orders" as
select id, price from "main"."prices";
create or replace table "main"."delsert_batch_59c92abbe886" as
select * from (
select id, price from "main"."prices"
) as batch where (select stored from "main"."delsert_state_59c92abbe886");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (select array_join(array_agg(name), ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from information_schema.columns where table_schema = 'main' and table_name = 'orders') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from information_schema.columns where table_schema = 'main' and table_name = 'delsert_batch_59c92abbe886') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
  union all
  select a.col_name || ' is new' as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from information_schema.columns where table_schema = 'main' and table_name = 'delsert_batch_59c92abbe886') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from information_schema.columns where table_schema = 'main' and table_name = 'orders') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked where (select stored from "main"."delsert_state_59c92abbe886");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from "main"."delsert_batch_59c92abbe886" where "id" is null) and exists (
  select 1 from (
    select "id" as key_1, 1 as is_old from "main"."orders" as DBT_INTERNAL_DEST where ("id" is null)
    union all select "id" as key_1, 0 from "main"."delsert_batch_59c92abbe886" where "id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) as checked where (select stored from "main"."delsert_state_59c92abbe886");
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into "main"."orders" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("id" as varchar)] as json)) as delsert_key, null, null from "main"."delsert_batch_59c92abbe886"
  union all
  select null, "id", "price" from "main"."delsert_batch_59c92abbe886"
) as source (delsert_key, delsert_1, delsert_2)
on delsert_key = json_format(cast(array[cast("id" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then insert ("id", "price") values (delsert_1, delsert_2);
drop table "main"."delsert_batch_59c92abbe886";
update audit set note = 'loaded';
drop table "main"."delsert_state_59c92abbe886";
