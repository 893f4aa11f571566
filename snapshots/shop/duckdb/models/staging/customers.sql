-- delsert snapshot 1
-- node: "model.shop.customers"
-- target: "duckdb"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"VARCHAR"}
-- digests: ["dd2920b0","be2d44d8"]
-- generator: 2
-- config: {}
-- builds: {"kind":"view","schema":"main","name":"customers"}
-- queries: [{"runs":"all","at":[[4682,81]],"sum":"11490d99"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_4e533b5f0aad"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'customers'), '')

-- Picks this relation's rows from the catalog.
; create or replace temp macro delsert_is_target(database_name, schema_name, name) as
  lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(name) = 'customers'

-- List what it has besides its rows, and which of that the project has no record of making.
; create or replace temp macro delsert_extras() as table
select name, name || ' #' || left(md5(detail), 8) as entry from (
  select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where delsert_is_target(database_name, schema_name, table_name)
  union all select 'the index ' || index_name, ''
    from duckdb_indexes() where delsert_is_target(database_name, schema_name, table_name)
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, ''
    from duckdb_constraints() where delsert_is_target(database_name, schema_name, table_name)
  union all select unnest(['the default of ', 'the comment on ']) || column_name, unnest([column_default, comment])
    from duckdb_columns() where delsert_is_target(database_name, schema_name, table_name)
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where delsert_is_target(database_name, schema_name, table_name)
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
      'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()'))
    where delsert_is_target(database_name, schema_name, table_name)
) where detail is not null
; set variable delsert_theirs = (select list(entry) from delsert_extras()
  where getvariable('delsert_kind') <> '' and entry not in (select unnest(labels) from duckdb_types()
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(type_name) = 'delsert_made_4e533b5f0aad'))

-- Note its columns, for the views that read it.
; set variable delsert_before = (select {names: list(lower(column_name) order by column_index asc),
    types: list(data_type order by column_index asc)}
  from duckdb_columns()
  where getvariable('delsert_kind') <> '' and delsert_is_target(database_name, schema_name, table_name))

-- Refuse a database that has changed since the compile.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
select error('customers: the columns of main.raw_customers have changed; use compile --staged or probe again. Changes: '
  || string_agg(name, ', '))
from (
with known (col) as (values ('id'), ('name'), ('email')),
  listed as (select lower(a.col_name) as col from (select column_name as col_name, data_type as col_type, column_index as col_position
    from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'raw_customers') as a)
select 'added ' || col as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then 'removed ' || col else 'it does not exist' end
  from known where col not in (select col from listed)
) as offending having count(name) > 0), 1)

-- Drop a table of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create table "delsert_decoy_4e533b5f0aad"."customers" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"main"', '"delsert_decoy_4e533b5f0aad"')
; drop table "customers"
; set search_path = getvariable('delsert_path')

-- Build the view. A new object id shows that it worked.
; set variable delsert_oid =
  (select view_oid from duckdb_views() where delsert_is_target(database_name, schema_name, view_name))
; create or replace view "main"."customers" as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers"
; set variable delsert_ok = getvariable('delsert_ok') + (
  (select view_oid from duckdb_views() where delsert_is_target(database_name, schema_name, view_name))
  <> coalesce(getvariable('delsert_oid'), 0))::int

-- Refuse to lose what others gave it.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  from query(if(getvariable('delsert_theirs') is not null, $check$
  select error('rebuilding main.customers would lose ' || string_agg(name, ', ' order by name)
    || '; make it in the project, or drop it or the relation')
  from (select distinct left(entry, -10) as name
    from unnest(getvariable('delsert_theirs')::varchar[]) as t (entry))
  where name not in (select name from delsert_extras())
    -- A comment may go with its column.
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info('"main"."customers"')))
  having count(*) > 0
  $check$, 'select null limit 0'))), 1)

-- If its columns have changed, find the views that read it, but for those that this run builds next.
; set variable delsert_after = (select {names: list(lower(column_name) order by column_index asc),
    types: list(data_type order by column_index asc)}
  from duckdb_columns()
  where delsert_is_target(database_name, schema_name, table_name))
; set variable delsert_rebuilt = []::varchar[]

-- Refuse to break such a view, or to change which column it takes by position.
; reset variable delsert_select
; set variable delsert_select = (from query(if(getvariable('delsert_before').names is not null
  and getvariable('delsert_before') <> getvariable('delsert_after'), $check$
with recursive
  texts as (
    select *, schema_name || '.' || view_name as name, regexp_replace(lower(sql), '''[^'']*''|"', '', 'g') as text,
      getvariable('delsert_before') as old, getvariable('delsert_after') as new
    from duckdb_views() where not internal and not temporary),
  views as (
    select *, regexp_matches(text, '(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d') as has_star,
      old.names <> new.names[:len(old.names)] as has_moved,
      exists (from unnest(old.names) as gone (col) where not list_contains(new.names, col)
        and regexp_matches(text, '[ .(]' || regexp_escape(col) || '[ .,;)\[]')) as reads_lost
    from texts),
  readers as (
    from views where regexp_matches(text, '(^|[ .(]|from|join)(main)\.customers[ ,;)]')
      or regexp_matches(text, '(from|join| ,) \(*customers[ ,;)]')
      and not regexp_matches(text, '(with|recursive|,) ?customers as (\(|materialized|not )')
    -- A star passes the change on.
    union select v.* from readers as r, views as v where r.has_star and not r.reads_lost
      and regexp_matches(v.text, '(from|join| ,) \(*([^ ]+\.)?' || regexp_escape(lower(r.view_name)) || '[ ,;)]')),
  judged as (
    select *, reads_lost or old.names <> new.names and has_star and (
      regexp_matches(text, ' natural ')
      or has_moved and regexp_matches(text, '^create view [^ ]+ \(| as [^ (]+\([^\d]|\) as (\(|mat|not )|#\d')
      -- A bare `select * from name` passes its columns on by name, so its star does not count here.
      or regexp_matches(regexp_replace(text,
        'as \(select \* from [^ ()]+\)(,| ?\(?select)|\) ?select \* from \S+;',
          '\1', 'g'), '(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d')
        and (regexp_matches(text, ' (union|intersect|except)( all)? (\(|select)')
          or has_moved and regexp_matches(text, ' by \d'))) as is_harmed,
      exists (from unnest(old.names) as kept (col)
        where old.types[list_position(old.names, col)] <> new.types[list_position(new.names, col)]) as is_retyped
    from readers where not list_contains(getvariable('delsert_rebuilt'), lower(name)))
  select case when bool_or(is_harmed) then error('the new columns of main.customers would break or change '
      || 'the view ' || string_agg(name, ', ' order by name) filter (is_harmed)
      || '; build it in the same run, or change or drop it first')
    else coalesce(string_agg(format('(select 0 from "{}"."{}"."{}" limit 0)', database_name,
        replace(schema_name, '"', '""'), replace(view_name, '"', '""')), ' union all ') filter (is_retyped),
      'select 0 limit 0') end
  from judged
  $check$, 'select ''select 0 limit 0''')))

-- If a column has another type, each of those views must still bind.
; set variable delsert_ok = getvariable('delsert_ok') + (select 1 + count(*) from query(getvariable('delsert_select')))

-- The project has made nothing but the view.
; drop type if exists "main".delsert_made_4e533b5f0aad

-- Clean up, and commit only if every check has passed.
; drop macro table delsert_extras
; drop macro delsert_is_target
; drop schema "delsert_decoy_4e533b5f0aad" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 4, -1, error('main.customers: a step failed'))
; commit;
