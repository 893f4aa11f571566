-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"TEXT","price_cents":"INTEGER","changed_on":"TEXT","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","1e4deae4"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'price_history' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.price_history is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."price_history" as
select source.*,
  quote(`sku`) || '|' || quote(changed_on) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from "main"."products"
) as source
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from "main"."price_history" group by `sku` having count(*) > 1)
  or exists (select 1 from "main"."price_history" group by `dbt_scd_id` having count(*) > 1)
) where (select kind <> 'table' from temp.delsert_state)
; create temp table delsert_batch as
select * from (
select source.*,
  quote(`sku`) || '|' || quote(changed_on) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from "main"."products"
) as source
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch group by `sku` having count(*) > 1)
  or exists (select 1 from temp.delsert_batch group by `dbt_scd_id` having count(*) > 1)
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_matched as
select * from (
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from` then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0 from "main"."price_history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0 from temp.delsert_batch as source_rows) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from` then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0 from "main"."price_history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0 from temp.delsert_batch as source_rows) as s on t.delsert_key_0 is s.delsert_key_0
where s.delsert_key_0 is null
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.price_history does not fit its model: ' || names || ' (on_schema_change is append_new_columns); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('price_history', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('price_history', 'main')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."price_history" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."price_history" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.price_history' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."price_history" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; update "main"."price_history" as t
set `dbt_valid_to` = m.ends
from (select * from temp.delsert_matched) as m
where (select kind = 'table' from temp.delsert_state) and (m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null)
; delete from temp.delsert_batch where (select kind = 'table' from temp.delsert_state) and (`dbt_scd_id` in (select * from (select source_id from temp.delsert_matched where changed = 0) as same))
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."price_history" select stored.* from (select * from "main"."price_history" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_batch
; drop table temp.delsert_matched
; drop table temp.delsert_state
; commit;
