-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- parents: ["seed.shop.prices"]
-- columns: {"id":"INTEGER","price":"INTEGER"}
-- digests: ["faa5689d","6d3925b1"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'orders' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."orders" as
select id, price from "main"."prices"
; create temp table delsert_batch as
select * from (
select id, price from "main"."prices"
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('orders', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."orders" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; create index if not exists "main".delsert_key_7881_59c92abbe886 on "orders" (`id`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch where `id` is null) and exists (
  select 1 from (
    select `id` as key_1, 1 as is_old from "main"."orders" as DBT_INTERNAL_DEST where (`id` is null)
    union all select `id` as key_1, 0 from temp.delsert_batch where `id` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_keys as select distinct `id` as delsert_key_1 from temp.delsert_batch
; delete from "main"."orders" as DBT_INTERNAL_DEST where (`id`) in (select * from temp.delsert_keys)
; create index temp.delsert_keys_index on delsert_keys (delsert_key_1)
; delete from "main"."orders" as DBT_INTERNAL_DEST
  where exists (select 1 from temp.delsert_keys where delsert_key_1 is null) and (`id` is null)
    and exists (select 1 from temp.delsert_keys where delsert_key_1 is `id`)
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."orders" select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_keys
; drop table temp.delsert_batch
; update audit set note = 'loaded'
; drop table temp.delsert_state
; commit;
