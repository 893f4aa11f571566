-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "main.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["f28a75b7","93408e02"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_4d783bb3940b"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'customer_totals'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'customer_totals'), '')
; create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as shape on false limit 0
; create temp table delsert_contract (
  "customer_id" integer,
  "first_day" date,
  "last_day" date,
  "orders" bigint,
  "spent_cents" bigint
)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'customer_totals breaks its contract: ' || names || '' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or split_part(a.col_type, '(', 1) <> split_part(b.col_type, '(', 1)
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where true)
; drop table temp.main.delsert_shape
; drop table temp.main.delsert_contract
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_4d783bb3940b"."customer_totals" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_4d783bb3940b"')
; drop view "customer_totals"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_4d783bb3940b"."customer_totals"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'customer_totals' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; create temp table delsert_new as
select "customer_id", "first_day", "last_day", "orders", "spent_cents" from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, sum(o.cents)::bigint as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as model
; create or replace table "main"."customer_totals" (
  "customer_id" integer,
  "first_day" date not null,
  "last_day" date,
  "orders" bigint,
  "spent_cents" bigint,
  primary key ("customer_id")
)
; insert into "main"."customer_totals" from temp.delsert_new
; drop table temp.delsert_new
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.customer_totals would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'customer_totals'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'customer_totals'
) as offending) as listed where names is not null
) where true)
; comment on table "main"."customer_totals" is 'What each customer has bought and kept.'
; drop schema "delsert_decoy_4d783bb3940b" cascade
; commit;
