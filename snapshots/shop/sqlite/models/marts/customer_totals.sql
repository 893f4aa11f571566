-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "main.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["ad178e66","6db7cc86"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'customer_totals' collate nocase and type in ('table', 'view')), '') as kind
; create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case when sum(o.cents) is null or cast(sum(o.cents) as numeric) = sum(o.cents) and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || '' or abs(cast(sum(o.cents) as real)) < 9e18) then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents), sum(o.cents), round(sum(o.cents))) as integer) else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as shape on false limit 0
; create temp table delsert_contract (
  `customer_id` integer,
  `first_day` date,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint
)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'customer_totals breaks its contract: ' || names || '' as message
from (select group_concat(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or false
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_shape
; drop table temp.delsert_contract
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.customer_totals is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main"."delsert_new_4d783bb3940b" (
  `customer_id` integer,
  `first_day` date not null,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint,
  primary key (`customer_id`)
)
; insert into "main"."delsert_new_4d783bb3940b"
select `customer_id`, `first_day`, `last_day`, `orders`, `spent_cents` from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case when sum(o.cents) is null or cast(sum(o.cents) as numeric) = sum(o.cents) and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || '' or abs(cast(sum(o.cents) as real)) < 9e18) then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents), sum(o.cents), round(sum(o.cents))) as integer) else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as model
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.customer_totals would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'customer_totals' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main".sqlite_master
  where tbl_name = 'customer_totals' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main"."customer_totals"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main"."delsert_new_4d783bb3940b" rename to "customer_totals"
; pragma legacy_alter_table = off
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.customer_totals would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;
