-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INTEGER","order_id":null,"first_seen":null}
-- digests: ["684d9d19","a06a8051"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'latest_order' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."latest_order" as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
; create temp table delsert_batch as
select * from (
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('latest_order', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."latest_order" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."latest_order" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."latest_order" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; create index if not exists "main".delsert_key_00c9_814d05dc98a9 on "latest_order" (`customer_id`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch where `customer_id` is null) and exists (
  select 1 from (
    select `customer_id` as key_1, 1 as is_old from "main"."latest_order" as DBT_INTERNAL_DEST where (`customer_id` is null)
    union all select `customer_id` as key_1, 0 from temp.delsert_batch where `customer_id` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where (select kind = 'table' from temp.delsert_state)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert' as message
from (select 1 as one) as one where exists (
  select 1 from temp.delsert_batch as DBT_INTERNAL_SOURCE group by DBT_INTERNAL_SOURCE.`customer_id` having count(*) > 1) and exists (
  select 1 from (select *, count(*) over (partition by DBT_INTERNAL_SOURCE.`customer_id`) as delsert_copies from temp.delsert_batch as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST.`customer_id` is DBT_INTERNAL_SOURCE.`customer_id` where delsert_copies > 1)
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_new as select DBT_INTERNAL_SOURCE.* from temp.delsert_batch as DBT_INTERNAL_SOURCE
  where not exists (select 1 from "main"."latest_order" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST.`customer_id` is DBT_INTERNAL_SOURCE.`customer_id`)
; update "main"."latest_order" as DBT_INTERNAL_DEST
set `customer_id` = DBT_INTERNAL_SOURCE.`customer_id`, `order_id` = DBT_INTERNAL_SOURCE.`order_id`
from temp.delsert_batch as DBT_INTERNAL_SOURCE
where DBT_INTERNAL_DEST.`customer_id` is DBT_INTERNAL_SOURCE.`customer_id`
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."latest_order" select stored.* from (select * from "main"."latest_order" limit 0) as stored natural right join temp.delsert_new
; drop table temp.delsert_new
; drop table temp.delsert_batch
; drop table temp.delsert_state
; commit;
