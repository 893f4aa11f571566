-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "main.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"DATE"}
-- digests: ["bc867caf","83ecbd72"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'full_sample_purchase_history' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.full_sample_purchase_history is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."full_sample_purchase_history" as
WITH batch AS (
  SELECT purchase_id, item_name, number, case when created_at is null or date(substr(created_at, 1, 10), '+0 days') = substr(created_at, 1, 10) and time(created_at) is not null and (ltrim(substr(created_at, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(created_at, 17, 1) in ('', ':')) then date(substr(created_at, 1, 10)) else json_extract('{}', 'cannot cast to date: ' || created_at) end AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
; create temp table delsert_batch as
select * from (
WITH batch AS (
  SELECT purchase_id, item_name, number, case when created_at is null or date(substr(created_at, 1, 10), '+0 days') = substr(created_at, 1, 10) and time(created_at) is not null and (ltrim(substr(created_at, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(created_at, 17, 1) in ('', ':')) then date(substr(created_at, 1, 10)) else json_extract('{}', 'cannot cast to date: ' || created_at) end AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.full_sample_purchase_history does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('full_sample_purchase_history', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."full_sample_purchase_history" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."full_sample_purchase_history" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.full_sample_purchase_history' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."full_sample_purchase_history" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; create index if not exists "main".delsert_key_1efa_0650ad9198bb on "full_sample_purchase_history" (`created_at`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.full_sample_purchase_history: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch where `created_at` is null) and exists (
  select 1 from (
    select `created_at` as key_1, 1 as is_old from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where (`created_at` is null)
    union all select `created_at` as key_1, 0 from temp.delsert_batch where `created_at` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_keys as select distinct `created_at` as delsert_key_1 from temp.delsert_batch
; delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where (`created_at`) in (select * from temp.delsert_keys)
; create index temp.delsert_keys_index on delsert_keys (delsert_key_1)
; delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST
  where exists (select 1 from temp.delsert_keys where delsert_key_1 is null) and (`created_at` is null)
    and exists (select 1 from temp.delsert_keys where delsert_key_1 is `created_at`)
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."full_sample_purchase_history" select stored.* from (select * from "main"."full_sample_purchase_history" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_keys
; drop table temp.delsert_batch
; drop table temp.delsert_state
; commit;
