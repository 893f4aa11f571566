-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"VARCHAR"}
-- digests: ["dd2920b0","ab34e1d8"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_4e533b5f0aad"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'customers'), '')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'customers: the columns of main.raw_customers have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in ('id', 'name', 'email') then 1 end) <> 3
  from (select column_name as col_name, data_type as col_type, column_index as col_position from duckdb_columns() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'raw_customers') as a)
) where true)
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "delsert_decoy_4e533b5f0aad"."customers" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"main"', '"delsert_decoy_4e533b5f0aad"')
; drop table "customers"
; set search_path = getvariable('delsert_path')
; drop table if exists "delsert_decoy_4e533b5f0aad"."customers"
; create or replace view "main"."customers" as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers"
; drop schema "delsert_decoy_4e533b5f0aad" cascade
; commit;
