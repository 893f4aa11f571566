-- delsert snapshot 1
-- node: "test.shop.unusual.11009ec514"
-- parents: ["model.shop.totals"]
-- digests: ["ab4920e5","d8e2b8b9"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main_dbt_test__audit"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_b5f6fa54c875"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(view_name) = 'unusual'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_b5f6fa54c875"."unusual" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main_dbt_test__audit"', '"db"."delsert_decoy_b5f6fa54c875"')
; drop view "unusual"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_b5f6fa54c875"."unusual"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "db"."main_dbt_test__audit"."unusual" as
select n as value_field, count(*) as n_records
from "db"."main"."totals"
group by n
having n not in (1)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main_dbt_test__audit.unusual would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_b5f6fa54c875" cascade
; commit;

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; select if(failed = 1, error(message), 'warning: ' || message) as warning from (
select 0 as failed, 'test unusual: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select * from "db"."main_dbt_test__audit"."unusual"
) as dbt_internal_test) as counted
where failures != 0
) where true
; commit;
