Each section is one or more statements. {{name}} is filled in by the Rust files of this folder.

An order that matters says ASC, since a profile may set `default_order`.

--- begin
-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin

--- begin_in_dry_run
-- The dry run's transaction is open already, and this script does not commit.
set variable delsert_dry_run = true

--- count_from_zero
set variable delsert_ok = 0

--- count_on
-- Go on only if the part before has committed.
set variable delsert_ok = if(getvariable('delsert_ok') = -1, 0,
  error('{{named}}: an earlier part failed'))

--- make_schema
create schema if not exists {{schema}}

--- make_decoy
-- Lock the model: two runs cannot both make this schema.
create schema {{decoy}}

--- drop_decoy
drop schema {{decoy}} cascade

--- commit
set variable delsert_ok = if(getvariable('delsert_ok') = {{count}}, -1, error('{{named}}: a step failed'))

--- count_if
set variable delsert_ok = getvariable('delsert_ok') + (
  {{condition}})::int

--- check
set variable delsert_ok = getvariable('delsert_ok') + coalesce((
{{query}}), 1)

--- execute
prepare delsert_step as select error('a step failed');
prepare delsert_step as{{gap}}{{query}};
execute delsert_step

--- report
select if(failed = 1, error(message), 'warning: ' || message) as warning from (
{{query}}
)

--- raise
select error(message) from (
{{query}}
)

--- inspect
-- See what is stored.
set variable delsert_kind = coalesce({{kind}}, '')

--- choose
set variable delsert_query = {{query}}

--- name_model
-- The model.
create temp view delsert_model as
{{query}}

--- stage
create temp table delsert_{{name}} as{{gap}}{{query}}

--- create_anew
create or replace {{kind}} {{target}} as{{gap}}{{query}}

--- create_if_missing
create table if not exists {{target}} as{{gap}}{{query}}

--- make_empty
create table if not exists {{target}} as select * from (
{{query}}
) limit 0

--- declare_anew
create or replace table {{target}} ({{elements}})

--- declare_if_missing
create table if not exists {{target}} ({{elements}})

--- drop_other_kind
set variable delsert_path = current_setting('search_path');
create {{other}} {{decoy}}.{{identifier}} as select 0 limit 0;
set search_path = if(getvariable('delsert_kind') = '{{other}}', {{schema_path}}, {{decoy_path}});
drop {{other}} {{identifier}};
set search_path = getvariable('delsert_path')

--- clear_decoy
drop {{other}} if exists {{decoy}}.{{identifier}}

--- oid
(select {{kind}}_oid from duckdb_{{kind}}s() where {{is_relation}})

--- name_target
-- Picks this relation's rows from the catalog.
create or replace temp macro delsert_is_target(database_name, schema_name, name) as
  {{is_relation}}

--- collations
select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where {{is_target}}

--- entry
name || ' #' || left(md5(detail), 8)

--- note_extras
-- List what it has besides its rows, and which of that the project has no record of making.
create or replace temp macro delsert_extras() as table
select name, {{entry}} as entry from (
  {{collations}}
  union all select 'the index ' || index_name, ''
    from duckdb_indexes() where {{is_target}}
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, ''
    from duckdb_constraints() where {{is_target}}
  union all select unnest(['the default of ', 'the comment on ']) || column_name, unnest([column_default, comment])
    from duckdb_columns() where {{is_target}}
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where {{is_target}}
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
      'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()'))
    where {{is_target}}
) where detail is not null;
set variable delsert_theirs = (select list(entry) from delsert_extras()
  where {{if_stored}}entry not in (select unnest(labels) from duckdb_types()
    where {{is_record}}){{unless_remade}})

--- lost_extras
  select error('rebuilding {{named}} would lose ' || string_agg(name, ', ' order by name)
    || '; make it in the project, or drop it or the relation')
  from (select distinct left(entry, -10) as name from unnest(getvariable('delsert_theirs')::varchar[]) as t (entry))
  where name not in (select name from delsert_extras()){{narrowed}}
    -- A comment may go with its column.
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info({{target_text}})))
  having count(*) > 0

--- made
(select list(distinct entry) from delsert_extras(){{unless_theirs}})

--- made_collations
(select list(distinct {{entry}}) from (
  {{collations}}))

--- forget_made
drop type if exists {{schema}}.{{record}}

--- record
set variable delsert_made = {{made}};
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_made') is null, {{decoy_path}}, {{schema_path}});
create type {{record}} as enum (select unnest(getvariable('delsert_made')::varchar[]));
set search_path = getvariable('delsert_path')

--- layout
(select {names: list(lower(column_name) order by column_index asc),
    types: list(data_type order by column_index asc)}
  from duckdb_columns()
  where {{if_stored}}{{is_target}})

--- layout_of_table
(select {names: list(lower(name) order by cid asc), types: list(type order by cid asc)}
  from pragma_table_info({{target_text}}))

--- note_shape
-- Note its columns, for the views that read it.
set variable delsert_before = {{layout}}

--- note_new_shape
-- If its columns have changed, find the views that read it, but for those that this run builds next.
set variable delsert_after = {{layout}}

--- is_reshaped
getvariable('delsert_before').names is not null
  and getvariable('delsert_before') <> getvariable('delsert_after')

--- readers
with recursive
  texts as (
    select *, schema_name || '.' || view_name as name, regexp_replace(lower(sql), '''[^'']*''|"', '', 'g') as text,
      getvariable('delsert_before') as old, getvariable('delsert_after') as new
    from duckdb_views() where not internal and not temporary),
  views as (
    select *, regexp_matches(text, {{star}}) as has_star,
      old.names <> new.names[:len(old.names)] as has_moved,
      exists (from unnest(old.names) as gone (col) where not list_contains(new.names, col)
        and regexp_matches(text, '[ .(]' || regexp_escape(col) || '[ .,;)\[]')) as reads_lost
    from texts),
  readers as (
    from views where regexp_matches(text, {{qualified}})
      or {{in_reach}}regexp_matches(text, {{bare}})
      and not regexp_matches(text, {{shadowed}})
    -- A star passes the change on.
    union select v.* from readers as r, views as v where r.has_star and not r.reads_lost
      and regexp_matches(v.text, '(from|join| ,) \(*([^ ]+\.)?' || regexp_escape(lower(r.view_name)) || '[ ,;)]')),
  judged as (
    select *, {{is_harmed}} as is_harmed,
      exists (from unnest(old.names) as kept (col)
        where old.types[list_position(old.names, col)] <> new.types[list_position(new.names, col)]) as is_retyped
    from readers where not list_contains(getvariable('delsert_rebuilt'), lower(name)))
  select case when bool_or(is_harmed) then error('the new columns of {{named}} would break or change '
      || 'the view ' || string_agg(name, ', ' order by name) filter (is_harmed)
      || '; build it in the same run, or change or drop it first')
    else coalesce(string_agg(format('(select 0 from "{}"."{}"."{}" limit 0)', database_name,
        replace(schema_name, '"', '""'), replace(view_name, '"', '""')), ' union all ') filter (is_retyped),
      'select 0 limit 0') end
  from judged

--- is_harmed
reads_lost or old.names <> new.names and has_star and (
      regexp_matches(text, ' natural ')
      or has_moved and regexp_matches(text, '^create view [^ ]+ \(| as [^ (]+\([^\d]|\) as (\(|mat|not )|#\d')
      -- A bare `select * from name` passes its columns on by name, so its star does not count here.
      or regexp_matches(regexp_replace(text, 'as \(select \* from [^ ()]+\)(,| ?\(?select)|\) ?select \* from \S+;',
          '\1', 'g'), {{star}})
        and (regexp_matches(text, ' (union|intersect|except)( all)? (\(|select)')
          or has_moved and regexp_matches(text, ' by \d')))

--- check_readers
-- Refuse to break such a view, or to change which column it takes by position.
reset variable delsert_select;
set variable delsert_select = ({{query}});
-- If a column has another type, each of those views must still bind.
set variable delsert_ok = getvariable('delsert_ok') + (select 1 + count(*) from query(getvariable('delsert_select')))

--- pair_stored_columns
-- Pair the table's columns with the batch's.
create temp view delsert_columns as
  select t.cid as position, t.name, '"' || replace(t.name, '"', '""') || '"' as quoted,
    t.type as stored, b.type as brought
  from pragma_table_info({{target_text}}) as t
  left join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

--- pair_columns
-- Pair the table's columns with the batch's.
create temp view delsert_columns as
  select coalesce(t.cid, b.cid + 100000) as position, coalesce(t.name, b.name) as name,
    '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted, t.type as stored, b.type as brought
  from pragma_table_info({{target_text}}) as t
  full join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

--- unselected
  select error('{{named}} does not fit its model: '
    || string_agg(name || ' is no longer selected', ', ' order by position)
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from delsert_columns where brought is null{{narrowed}} having count(*) > 0

--- misfits
  select error('{{named}} does not fit its model: '
    || string_agg(name || case when brought is null then ' is no longer selected'
      when stored is null then ' is new' else ' has another type' end, ', ' order by position)
    || ' (on_schema_change is fail); alter the table, or use --full-refresh')
  from delsert_columns where brought is distinct from stored{{narrowed}}
  having count(*) > 0

--- widen
-- Find a type for each column that holds both the stored and the new values. A union has it.
create temp table delsert_wider as
  from {{target}} where false union all by name from delsert_batch where false

--- plan_columns
-- Work out the table's new columns, if any change.
set variable delsert_evolved = (
  select string_agg(if(wanted = stored, quoted,
    'cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted || ') as ' || quoted), ', ' order by position asc)
  from (select *, {{wanted}} as wanted from delsert_columns{{wider}})
  having bool_or(wanted is distinct from stored){{narrowed}})

--- constrained
  select error('{{named}} has indexes, constraints or defaults, '
    || 'so alter its columns yourself or use --full-refresh')
  from delsert_extras() where getvariable('delsert_evolved') is not null
    and not regexp_matches(name, '^(the|its) comment| COLLATE ')

--- evolve
-- Columns change by building the table again. If none has to, a decoy is built instead.
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_evolved') is null, {{decoy_path}}, {{schema_path}});
create or replace table {{identifier}} as from query(coalesce(
  'select ' || getvariable('delsert_evolved') || ' from ' || {{target_text}},
  'select 0 limit 0'));
set search_path = getvariable('delsert_path')

--- find_changed_values
-- Refuse a value that its new type would change.
set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, {{other}}, {{own}}, {{table}}), ' union ')
  from delsert_columns{{wider}} where {{own}} <> {{other}})

--- changed_values
  select error('{{named}}: a value of ' || name || ' would be changed by its type; '
    || 'alter the column, cast it, or use --full-refresh')
  from delsert_columns where position in (from query(coalesce(getvariable('delsert_select'), 'select -1')))

--- conform
-- Give the batch the stored types, without collations.
set variable delsert_loaded = (select 'select ' || string_agg(case
    when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored
    else quoted end || ' as ' || quoted, ', ' order by position asc) || ' from delsert_batch'
  from delsert_columns where brought is not null)

--- restage
create or replace temp table delsert_batch as from query(getvariable('delsert_loaded'))

--- name_load
create temp view delsert_load as from query(getvariable('delsert_loaded'))

--- list_columns
set variable delsert_names = (select list(name) from delsert_columns where {{loaded}})

--- keyless_rows
  select error('{{named}}: a stored row has no key, '
    || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
  where exists (from delsert_load where {{keyless}}) and exists (
    select encode(columns(getvariable('delsert_names'))::varchar)
    from {{target}} as DBT_INTERNAL_DEST where {{keyless}}{{narrowed}}
    except all select encode(columns(getvariable('delsert_names'))::varchar)
    from delsert_load where {{keyless}})

--- name_comparison
-- Two parts of a key are the same. Text compares letter for letter, whatever its collation.
create or replace temp macro delsert_same(a, b) as a {{equals}} b
  and {{same_letters}}

--- delete
delete from {{target}} as DBT_INTERNAL_DEST
  using (from (select {{keys}} from delsert_load)
    select distinct *, {{letters}}) as batch_keys
  where {{matching}}{{narrowed}}

--- delete_by_one
delete from {{target}}{{alias}}
  where {{key}} in (select {{key}} from delsert_load){{narrowed}}

--- exactly_in
(typeof({{key}}) <> 'VARCHAR' or encode({{key}}::varchar) in (
    select encode({{key}}::varchar) from delsert_load where typeof({{key}}) = 'VARCHAR'))

--- delete_null
delete from {{target}}{{alias}} where {{key}} is null and exists (from delsert_load where {{key}} is null){{narrowed}}

--- find_new
-- Set aside the rows that match no stored row.
create temp table delsert_new as
  select {{columns}} from delsert_load as DBT_INTERNAL_SOURCE
  where not exists (from {{target}} as DBT_INTERNAL_DEST
    where {{matching}})

--- list_updated
set variable delsert_updated = (select list(name) from delsert_columns
  where stored is not null and brought is not null{{narrowed}})

--- merge
merge into {{target}} as DBT_INTERNAL_DEST
  using {{source}} as DBT_INTERNAL_SOURCE
  on {{matching}}
  when matched{{narrowed}} then update by name

--- merge_by_clauses
-- Merge by the project's clauses.
merge into {{target}} as DBT_INTERNAL_DEST
  using delsert_load as DBT_INTERNAL_SOURCE
  on {{matching}}{{clauses}}

--- set_aside
create temp table {{name}} as
  select columns(getvariable('delsert_updated')) from delsert_load as DBT_INTERNAL_SOURCE
  where exists (from {{target}} as DBT_INTERNAL_DEST
    where {{matching}}{{narrowed}})

--- repeated_key
  select error('{{named}}: a key has several rows, so list the columns that the merge updates')
  from {{target}} as DBT_INTERNAL_DEST join {{name}} as DBT_INTERNAL_SOURCE
    on {{matching}}
  group by DBT_INTERNAL_SOURCE.rowid having count(*) > 1

--- declare_constrained
-- A file has no constraints, so the rows are tried in a table that has the contract's.
create temp table delsert_constrained ({{elements}})

--- fill_if_empty
-- Without a row the file would lose its columns, so it gets a filler: one row of NULLs.
set variable delsert_is_empty = not exists (from delsert_new);
insert into delsert_new select delsert_new.* from (select 1) left join delsert_new on true
  where getvariable('delsert_is_empty')

--- before_file
-- Write the file. No rollback undoes that, so every step until here must have passed.
set variable delsert_ok = if(getvariable('delsert_ok') = {{count}}, {{count}},
  error('{{named}}: a step failed'))

--- has_value
concat_ws('.', '', *columns(*)) <> ''

--- hide_filler
-- Hide the filler from the view. If there is none, a decoy is built instead.
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_is_empty'), {{schema_path}}, {{decoy_path}});
create or replace view {{identifier}} as select * from {{reader}}
  where {{condition}};
set search_path = getvariable('delsert_path')

--- changed
(select string_agg(if(t.name is null, 'true',
  format(if(t.type = 'VARCHAR', 'encode(t."{0}") is distinct from encode(s."{0}")',
    't."{0}" is distinct from s."{0}"'), replace(b.name, '"', '""'))), ' or ')
  from ({{checked}}) as b
  left join pragma_table_info({{target_text}}) as t on lower(t.name) = lower(b.name))

--- window
-- List the start of each batch. DuckDB has no loop, so their queries become one union.
set variable delsert_batches = generate_series(
  date_trunc('{{period}}', {{start}})::timestamp,
  {{end}} - interval 1 microsecond,
  interval 1 {{period}})

--- name_batches
select {{model}} || ': batch ' || strftime(unnest(getvariable('delsert_batches')), '{{format}}') as batch

--- each_batch
(select string_agg('(from (' || {{text}} || chr(10) || ') where '
  || {{kept}} || ')', ' union all by name ')
  from (select unnest(getvariable('delsert_batches')) as batch_start),
    (select batch_start + interval 1 {{period}} as batch_end))

--- between
format('{0} >= cast_to_type(''{1}+00'', {0}) and {0} < cast_to_type(''{2}+00'', {0})',
    {{column}}, {{start}}, {{end}})

--- delete_window
delete from {{target}}{{alias}}
  where {{when}}
  and {{column}} >= cast_to_type(getvariable('delsert_batches')[1] || '+00', {{column}})
  and {{column}} < cast_to_type((getvariable('delsert_batches')[-1] + interval 1 {{period}})
    || '+00', {{column}}){{narrowed}}

--- count_rows
set variable delsert_inserted = ifnull(getvariable('delsert_inserted'), 0) + (select count(*) from {{rows}})

--- before_delete
set variable delsert_deleted = if(getvariable('delsert_kind') = 'table',
  ifnull(getvariable('delsert_deleted'), 0) + (select count(*) from {{target}}), null)

--- after_delete
set variable delsert_deleted = getvariable('delsert_deleted') - (select count(*) from {{target}})

--- keep_verdict
set variable delsert_verdict = ifnull(getvariable('delsert_verdict'), (
  select {status: if(failed = 1, 'fail', 'warn'), message: message,
    failures: try_cast(regexp_extract(message, '^test .*: failures = (-?\d+)', 1) as bigint)} from (
{{query}}
)))

--- kept_verdict
select (delsert_status() = 'fail')::int as failed, getvariable('delsert_verdict').message::varchar as message
where message is not null

--- count_warning
set variable delsert_warned = getvariable('delsert_warned') + (delsert_status() = 'warn')::int

--- record_failure
execute delsert_record(if(delsert_status() = 'fail', delsert_outcome(), null))
