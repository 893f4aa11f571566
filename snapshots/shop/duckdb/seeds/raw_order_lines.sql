-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- target: "duckdb"
-- relation: "main.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"INTEGER","sku":"VARCHAR","quantity":"INTEGER"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"main","name":"raw_order_lines"}
-- seed: {"rows":4,"values":{"order_id":"3fe2604a","quantity":"f8297547","sku":"02c25f14"}}
-- texts: [{"of":"rows","at":[[3894,58]],"sum":"00d87857"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_68666f5959f8"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'raw_order_lines'), '')

-- Picks this relation's rows from the catalog.
; create or replace temp macro delsert_is_target(database_name, schema_name, name) as
  lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(name) = 'raw_order_lines'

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
    and lower(schema_name) = 'main' and lower(type_name) = 'delsert_made_68666f5959f8'))

-- Note its columns, for the views that read it.
; set variable delsert_before = (select {names: list(lower(column_name) order by column_index asc),
    types: list(data_type order by column_index asc)}
  from duckdb_columns()
  where getvariable('delsert_kind') <> '' and delsert_is_target(database_name, schema_name, table_name))

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_68666f5959f8"."raw_order_lines" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_68666f5959f8"')
; drop view "raw_order_lines"
; set search_path = getvariable('delsert_path')

-- Build the table. A new object id shows that it worked.
; set variable delsert_oid =
  (select table_oid from duckdb_tables() where delsert_is_target(database_name, schema_name, table_name))
; create or replace table "main"."raw_order_lines" (
  "order_id" INTEGER,
  "sku" VARCHAR,
  "quantity" INTEGER
)
; insert into "main"."raw_order_lines" values
(1, 'tea', 1),
(1, 'pot', 1),
(2, 'tea', 1),
(3, 'cup', 1)
; set variable delsert_ok = getvariable('delsert_ok') + (
  (select table_oid from duckdb_tables() where delsert_is_target(database_name, schema_name, table_name))
  <> coalesce(getvariable('delsert_oid'), 0))::int

-- Refuse to lose what others gave it.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  from query(if(getvariable('delsert_theirs') is not null, $check$
  select error('rebuilding main.raw_order_lines would lose ' || string_agg(name, ', ' order by name)
    || '; make it in the project, or drop it or the relation')
  from (select distinct left(entry, -10) as name
    from unnest(getvariable('delsert_theirs')::varchar[]) as t (entry))
  where name not in (select name from delsert_extras())
    -- A comment may go with its column.
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info('"main"."raw_order_lines"')))
  having count(*) > 0
  $check$, 'select null limit 0'))), 1)

-- If its columns have changed, find the views that read it, but for those that this run builds next.
; set variable delsert_after = (select {names: list(lower(name) order by cid asc), types: list(type order by cid asc)}
  from pragma_table_info('"main"."raw_order_lines"'))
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
    from views where regexp_matches(text, '(^|[ .(]|from|join)(main)\.raw_order_lines[ ,;)]')
      or regexp_matches(text, '(from|join| ,) \(*raw_order_lines[ ,;)]')
      and not regexp_matches(text, '(with|recursive|,) ?raw_order_lines as (\(|materialized|not )')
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
  select case when bool_or(is_harmed) then error('the new columns of main.raw_order_lines would break or change '
      || 'the view ' || string_agg(name, ', ' order by name) filter (is_harmed)
      || '; build it in the same run, or change or drop it first')
    else coalesce(string_agg(format('(select 0 from "{}"."{}"."{}" limit 0)', database_name,
        replace(schema_name, '"', '""'), replace(view_name, '"', '""')), ' union all ') filter (is_retyped),
      'select 0 limit 0') end
  from judged
  $check$, 'select ''select 0 limit 0''')))

-- If a column has another type, each of those views must still bind.
; set variable delsert_ok = getvariable('delsert_ok') + (select 1 + count(*) from query(getvariable('delsert_select')))

-- Record what the project made, as the labels of a type. With none, the type goes into the decoy.
; drop type if exists "main".delsert_made_68666f5959f8
; set variable delsert_made = (select list(distinct entry) from delsert_extras())
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_made') is null, '"delsert_decoy_68666f5959f8"', '"main"')
; create type delsert_made_68666f5959f8 as enum (select unnest(getvariable('delsert_made')::varchar[]))
; set search_path = getvariable('delsert_path')

-- Clean up, and commit only if every check has passed.
; drop macro table delsert_extras
; drop macro delsert_is_target
; drop schema "delsert_decoy_68666f5959f8" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1, error('main.raw_order_lines: a step failed'))
; commit;
