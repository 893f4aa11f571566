Each section is one or more statements. {{name}} is filled in by steps.rs.

--- begin
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin

--- inspect
set variable delsert_kind = coalesce({{kind}}, '')

--- drop_other_kind
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
set variable delsert_path = current_setting('search_path');
create {{other}} {{decoy}}.{{identifier}} as select 0 limit 0;
set search_path = if(getvariable('delsert_kind') = '{{other}}', {{schema_path}}, {{decoy_path}});
drop {{other}} {{identifier}};
set search_path = getvariable('delsert_path');
drop {{other}} if exists {{decoy}}.{{identifier}}

--- check
set variable delsert_checked = (select error(message) from ({{query}}) where {{when}})

--- report
select if(failed = 1, error(message), 'warning: ' || message) as warning from ({{query}}) where {{when}}

--- note_indexes
set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where {{is_target}} and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in ({{remade}}))

--- note_keys
set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where {{is_target}} and constraint_type in ('PRIMARY KEY', 'UNIQUE')))

--- lost_indexes
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where {{is_target}}
  except select constraint_text from duckdb_constraints() where {{is_target}}

--- pair_columns
create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info({{target_text}}) as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)

--- widen
-- A union has the wider of each two types.
create or replace temp table delsert_wider as from {{target}} where false union all by name from {{batch}} where false

--- evolve
-- Columns change by building the table again, which a decoy stands in for when none has to.
set variable delsert_select = (
  select string_agg('cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted || ') as ' || quoted, ', ' order by position)
  from (select c.*, {{wanted}} as wanted from delsert_columns as c {{wider}})
  having bool_or(wanted is distinct from stored) and {{when}});
set variable delsert_checked = (select error({{shown}} || ' has indexes, constraints or defaults, so alter its columns yourself or use --full-refresh')
  where getvariable('delsert_select') is not null and (
    exists (from duckdb_indexes() where {{is_target}} and not starts_with(index_name, 'delsert_index_'))
    or exists (from duckdb_constraints() where {{is_target}})
    or exists (from pragma_table_info({{target_text}}) where dflt_value is not null)));
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_select') is null, {{decoy_path}}, {{schema_path}});
create or replace table {{identifier}} as from query(coalesce('select ' || getvariable('delsert_select') || ' from ' || {{target_text}}, 'select 0 limit 0'));
set search_path = getvariable('delsert_path')

--- keep_values
-- No value may change on its way into another type.
set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    {{relation}}, quoted, {{own}}, '''' || replace(name, '''', '''''') || '''', {{other}}), ' union all ')
  from delsert_columns as c {{wider}} where {{own}} <> {{other}});
set variable delsert_checked = (select error({{shown}} || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)

--- list_columns
set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null);
drop view delsert_columns

--- delete
with batch_keys as (select distinct {{keys}} from {{batch}})
  delete from {{target}} as DBT_INTERNAL_DEST where exists (from batch_keys where {{matching}}){{narrowed}}

--- delete_by_one
with batch_keys as (select {{keys}} from {{batch}})
  delete from {{target}} as DBT_INTERNAL_DEST where {{key}} in (from batch_keys){{narrowed}}

--- delete_null
delete from {{target}} as DBT_INTERNAL_DEST where {{key}} is null and exists (from {{batch}} where {{key}} is null){{narrowed}}

--- insert
insert into {{target}} by name select columns(getvariable('delsert_names')) from {{source}}

--- merge
set variable delsert_updated = (select list(name) from unnest(getvariable('delsert_names')) as names (name) where {{updated}});
create temp table delsert_new as select * from {{batch}} as DBT_INTERNAL_SOURCE
  where not exists (from {{target}} as DBT_INTERNAL_DEST where {{matching}});
merge into {{target}} as DBT_INTERNAL_DEST using (select columns(getvariable('delsert_updated')) from {{batch}}) as DBT_INTERNAL_SOURCE
  on {{matching}} when matched then update by name

--- changed
(select string_agg(if(t.name is null, 'true', format('t."{0}" is distinct from s."{0}"', replace(b.name, '"', '""'))), ' or ')
  from ({{checked}}) as b left join pragma_table_info({{target_text}}) as t on lower(t.name) = lower(b.name))

--- window
set variable delsert_batches = generate_series(
  date_trunc('{{period}}', {{start}})::timestamp, {{end}} - interval 1 microsecond, interval 1 {{period}})

--- each_batch
(select string_agg('(' || {{text}} || chr(10) || ')', ' union all by name ')
  from (select unnest(getvariable('delsert_batches')) as batch_start), (select batch_start + interval 1 {{period}} as batch_end))

--- delete_window
-- The bounds are UTC, whatever the session's zone and the column's type.
delete from {{target}} where {{when}} and {{column}} >= cast_to_type(getvariable('delsert_batches')[1] || '+00', {{column}})
  and {{column}} < cast_to_type((getvariable('delsert_batches')[-1] + interval 1 {{period}}) || '+00', {{column}})
