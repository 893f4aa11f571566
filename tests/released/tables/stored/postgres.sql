\set ON_ERROR_STOP on
\set QUIET on
\set SHOW_CONTEXT never
\encoding UTF8

\warn '[1/8] model codes'
-- Written by delsert from models/codes.sql. Change that file, not this one.
-- Builds public.codes, or merges the batch by its key (code).
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."codes"';
  model constant text := $model$
select code, n from "released"."public"."raw"
$model$;
  stored boolean; kept jsonb; columns text[];
begin
  stored := pg_temp.delsert_begin(target, 'released');
  if not stored then
    execute 'create table "public"."delsert_new_ada748df9be9" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_ada748df9be9"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    call pg_temp.delsert_prepare_key(target, array['"code"'], may_index => true);
    perform pg_temp.delsert_null_keys(target, array['"code"'], 'true', guarded => true, deletes => false);
    call pg_temp.delsert_merge(target, columns, array['"code"'], 'true', nulls_match => true, spared => '{}');
    drop table pg_temp.delsert_batch;
  end if;
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Applies on_schema_change, makes sure that no value changes on its way in, and returns the columns to insert.
create or replace function pg_temp.delsert_reconcile(target text, policy text, rebuilt_next text[]) returns text[]
language plpgsql as $routine$
declare
  col record; says_nothing boolean; wider text; inserted text[]; drift text[]; changes text[]; retyped int[]; dropped int[]; converted text[];
begin
  for col in
    select quote_ident(attname) as name, t.attnum, t.attgenerated <> '' as generated, t.attidentity <> '' as numbered,
           format_type(t.atttypid, t.atttypmod) as stored, format_type(b.atttypid, b.atttypmod) as brought,
           t.atttypid = b.atttypid as same_base,
           array[t.atttypid, b.atttypid] <@ array['text', 'varchar']::regtype[]::oid[] as texts,
           coalesce(' collate ' || nullif(nullif(coalesce(t.attcollation, b.attcollation), 0), 100)::regcollation, '') as collated
    from (select * from pg_attribute where attrelid = target::regclass and attnum > 0 and not attisdropped) t
    full join (select * from pg_attribute where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0) b using (attname)
    order by t.attnum, b.attnum
  loop
    if col.generated or col.numbered and col.brought is null then
      continue;  -- the table fills it
    elsif col.brought is null then
      if policy = 'sync_all_columns' then
        changes := changes || ('drop ' || col.name);
        dropped := dropped || col.attnum::int;
      elsif policy <> 'append_new_columns' then
        drift := drift || (col.name || ' is no longer selected');
      end if;
      continue;
    elsif col.stored is null then
      continue when policy = 'ignore';
      if policy = 'fail' then drift := drift || (col.name || ' is new'); end if;
      changes := changes || format('add %s %s%s', col.name, col.brought, col.collated);
    elsif col.stored <> col.brought then
      if policy = 'fail' and not col.texts then
        drift := drift || format('%s is now %s, not %s', col.name, col.brought, col.stored);
      end if;
      -- A bare NULL is text, and says nothing of the column's type.
      says_nothing := false;
      if col.brought = 'text' and not col.texts then
        execute format('select count(%s) = 0 from pg_temp.delsert_batch', col.name) into says_nothing;
      end if;
      wider := case when col.texts or policy = 'sync_all_columns' and not says_nothing
                    then pg_temp.delsert_wider_type(target, col.name, col.stored, col.brought) end;
      if wider is not null then
        changes := changes || format('alter %s type %s%s using %1$s::%2$s', col.name, wider,
                                     case when col.texts then col.collated end);
        retyped := retyped || col.attnum::int;
      end if;
      wider := coalesce(wider, col.stored);
      if wider not in (col.brought, case when col.texts then 'text' else '' end)
         and pg_temp.delsert_would_change('pg_temp.delsert_batch', col.name, col.brought, wider) then
        raise exception '%: the column % is %, which would change a value of the batch (%)', target, col.name, wider, col.brought
          using hint = 'Widen the column, cast it in the model, or use --full-refresh.';
      end if;
      -- Keys must be compared as they will be stored.
      if not (col.same_base or col.texts or wider = col.brought) then
        converted := converted || format('alter %s type %s using %1$s::%2$s', col.name, wider);
      end if;
    end if;
    inserted := inserted || col.name;
  end loop;

  if drift is not null then
    raise exception '% does not fit its model: %', target, array_to_string(drift, ', ')
      using hint = format('on_schema_change is %s. Change that, alter the table, or use --full-refresh.', policy);
  end if;
  if changes is not null then
    call pg_temp.delsert_alter(target, changes, retyped, dropped, rebuilt_next);
  end if;
  if converted is not null then
    execute 'alter table pg_temp.delsert_batch ' || array_to_string(converted, ', ');
    comment on table pg_temp.delsert_batch is 'converted';
  end if;
  -- From now on the table holds rows that no rebuild can make again.
  if obj_description(to_regtype(target), 'pg_type') = 'delsert: rebuilt by every run' then
    execute format('comment on type %s is null', target);
  end if;
  return inserted;
end $routine$;

-- The type that a column should grow to for the batch, or null to keep it. It never narrows, nor changes a stored value.
create or replace function pg_temp.delsert_wider_type(target text, name text, stored text, brought text) returns text
language plpgsql as $routine$
declare
  old constant int[] := string_to_array(substring(stored from '\(([-\d,]+)\)'), ',');
  new constant int[] := string_to_array(substring(brought from '\(([-\d,]+)\)'), ',');
  shared regtype; wider text;
begin
  if not (select pg_has_role(relowner, 'usage') from pg_class where oid = target::regclass) then
    return null;
  elsif array[stored, brought]::regtype[] <@ array['text', 'varchar']::regtype[] then
    return case when new > old then brought
                when old is not null and new is null and pg_temp.delsert_would_change('pg_temp.delsert_batch', name, brought, stored) then brought end;
  elsif stored::regtype = brought::regtype and old is not null then
    wider := case when new is null then brought
                  when stored ~ '^numeric' then regexp_replace(stored, '\(.*\)', format('(%s,%s)',
                    greatest(old[1] - old[2], new[1] - new[2]) + greatest(old[2], new[2]), greatest(old[2], new[2])))
                  when new > old then brought end;
    return nullif(wider, stored);
  end if;
  begin
    execute format('select pg_typeof(coalesce(null::%s, null::%s))', stored, brought) into shared;
  exception when datatype_mismatch or cannot_coerce then  -- unrelated types: text holds anything, so only it stays
    shared := case when stored::regtype in ('text'::regtype, 'varchar') then stored else brought end;
  when not_null_violation then  -- a domain
    shared := stored;
  end;
  -- Today's numbers may fit a small decimal or a real by chance.
  if stored::regtype::text ~ '^(smallint|integer|bigint|numeric)$' and shared::text ~ '^(numeric|real)$' then
    shared := case shared::text when 'real' then 'double precision' else 'numeric' end;
    brought := shared;
  end if;
  if shared <> stored::regtype then
    foreach wider in array array[brought, format_type(shared, -1)] loop
      if not pg_temp.delsert_would_change(target, name, stored, wider) then return wider; end if;
    end loop;
  end if;
  return null;
end $routine$;

-- Whether any value of a column would be rounded, cut or refused by another type.
create or replace function pg_temp.delsert_would_change(relation text, name text, own_type text, other_type text)
returns boolean language plpgsql as $routine$
declare
  test constant text := 'select exists (select from %s where %s::%s::%s%s is distinct from %2$s%5$s)';
  changes boolean;
begin
  begin
    execute format(test, relation, name, other_type, own_type, '') into changes;
  exception when undefined_function then  -- a type with no equality, such as json
    execute format(test, relation, name, other_type, own_type, '::text') into changes;
  end;
  return changes;
exception when data_exception or integrity_constraint_violation or cannot_coerce then
  return true;
end $routine$;

-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
create or replace procedure pg_temp.delsert_alter(target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  v record; step text; views jsonb; kept jsonb; traits jsonb := '{}'; waiting text[];
begin
  select string_agg(indexrelid::regclass::text, ', ') into step from pg_index
  where indrelid = target::regclass and indisunique and indkey::int2[]::int[] && dropped and not indkey::int2[]::int[] <@ dropped;
  if step is not null then
    raise exception 'dropping columns of % would drop the unique index % with them', target, step using hint = 'Drop or change it first.';
  end if;
  begin
    execute statement;
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := pg_temp.delsert_lock_views(target::regclass, retyped || dropped);
  end;

  begin
    for v in select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc loop
      traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from pg_temp.delsert_traits(v.id) t));
      execute format('drop %s %s', v.kind, v.name);
    end loop;
    select jsonb_agg(t) into kept from pg_temp.delsert_traits(target::regclass) t where kind in ('trigger', 'policy');
    for step in select jsonb_array_elements(kept) ->> 'removal' loop execute step; end loop;
    execute statement;
    call pg_temp.delsert_restore(target, kept);
    for v in select * from jsonb_to_recordset(views) as v (name text, definition text, refresh jsonb, depth int) order by depth loop
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, coalesce(nullif(traits -> v.name, 'null'), '[]') || v.refresh);
    end loop;
  exception when syntax_error_or_access_rule_violation then
    waiting := array(select definition from jsonb_to_recordset(views) as w (id oid, kind text, definition text, depth int)
                     where kind = 'view' and id in (select to_regclass(unnest(rebuilt_next))) order by depth);
    if waiting = '{}' then
      raise exception 'changing the columns of % would break %: %', target, v.name, sqlerrm using hint = 'Change or drop that view first.';
    end if;
    call pg_temp.delsert_park_copy(target, waiting);
    call pg_temp.delsert_alter(target, changes, retyped, dropped, '{}');
  end;
end $routine$;

-- Points views at a copy of a table, with its grants and policies, which they read until this run rebuilds them.
create or replace procedure pg_temp.delsert_park_copy(target text, definitions text[]) language plpgsql as $routine$
declare
  own constant regclass := target::regclass;
  traits constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(own) t where early or kind in ('policy', 'row security'));
  step text;
begin
  execute format('alter table %s rename to delsert_aside', target);
  execute format('create table %s as table %s', target, own);
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, traits);
  foreach step in array definitions loop execute 'create or replace ' || step; end loop;
  execute format('alter table %s rename to delsert_old_%s', target, target::regclass::oid);
  execute format('alter table %s rename to %I', own, (parse_ident(target))[2]);
end $routine$;

-- Checks that the batch has the key. Then indexes the key once that pays, and analyzes the batch where that helps.
create or replace procedure pg_temp.delsert_prepare_key(target text, parts text[], may_index boolean)
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  own_name constant text := 'delsert_key_' || left(md5(target || key), 16);
  stored_size constant bigint := pg_relation_size(target::regclass);
  batch_size constant bigint := pg_relation_size('pg_temp.delsert_batch');
  distinct_keys bigint; is_text boolean; too_long boolean := false; own record;
begin
  begin
    execute format('select count(distinct (%s)), bool_or(%s) from (select * from pg_temp.delsert_batch limit 1000) batch', key,
                   (select string_agg(format('(select typlen < 0 from pg_type where oid = pg_typeof(%s))', part), ' or ') from unnest(parts) part))
      into distinct_keys, is_text;
  exception when undefined_column or undefined_table then
    raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
  end;
  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if is_text and (may_index or (select relhasindex from pg_class where oid = target::regclass)) then
    -- A btree refuses an entry above about 2,700 bytes, and our index must never fail a run.
    execute format('select exists (select from pg_temp.delsert_batch where %s > 2000)',
                   (select string_agg(format('coalesce(octet_length(%s::text), 0)', part), ' + ') from unnest(parts) part)) into too_long;
  end if;
  for own in select indexrelid::regclass as name from pg_index join pg_class c on c.oid = indexrelid
             where indrelid = target::regclass and relname like 'delsert\_key\_%' and pg_has_role(relowner, 'usage')
               and (too_long or not starts_with(relname, own_name))
  loop
    execute format('drop index %s', own.name);
  end loop;

  if may_index and not too_long and not exists (
    select from pg_index i join pg_class c on c.oid = indexrelid
    where indrelid = target::regclass and (starts_with(relname, own_name)
      or indisvalid and indpred is null and (indisunique or indnkeyatts >= cardinality(parts))
         and relam in (select oid from pg_am where amname in ('btree', 'hash'))
         and parts @> array(select '"' || replace(coalesce(attname, ''), '"', '""') || '"'
                            from unnest(indkey[0:least(indnkeyatts, cardinality(parts)) - 1]) number
                            left join pg_attribute on (attrelid, attnum) = (indrelid, number))))
  then
    begin
      execute format('create index %I on %s (%s)', own_name || '_' || target::regclass::oid, target, key);
      if (select reltuples < 0 from pg_class where oid = target::regclass) then execute 'analyze ' || target; end if;
    exception when others then  -- not our table, or not a key that a btree takes: the delete scans, as it would have
    end;
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if distinct_keys between 1 and 199 and stored_size > 1024 * 1024 or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when key !~ '\(' then '(' || key || ')' else '' end;
  end if;
end $routine$;

-- Deletes the stored rows whose key holds a NULL and is in the batch, and returns their number.
-- Such rows may be unrelated history, so a guarded run refuses to leave a key with fewer rows than it had.
create or replace function pg_temp.delsert_null_keys(target text, parts text[], predicate text, guarded boolean, deletes boolean = true)
returns bigint language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  has_null constant text := format('num_nulls(%s) > 0', key);
  names constant text := (select string_agg('key_' || n, ', ') from generate_subscripts(parts, 1) n);
  found_any boolean; shrinks boolean; deleted bigint;
begin
  execute format('select exists (select from pg_temp.delsert_batch where %s)', has_null) into found_any;
  if not found_any then return 0; end if;
  -- PARTITION BY takes NULLs as equal and, unlike a join on IS NOT DISTINCT FROM, cannot go quadratic.
  execute format($sql$
    with keyed (rel, tid, %2$s) as (
      select tableoid, ctid, %3$s from %1$s as dbt_internal_dest where (%4$s) and %5$s
      union all select null, null, %3$s from pg_temp.delsert_batch where %6$s
    ), counted as (
      select rel, tid, count(tid) over same as stored, count(*) over same - count(tid) over same as brought
      from keyed window same as (partition by %2$s)
    ), gone as (
      delete from %1$s as t where %7$L and (t.tableoid, t.ctid) in (select rel, tid from counted where brought > 0) returning 1
    )
    select exists (select from counted where brought between 1 and stored - 1), (select count(*) from gone)
  $sql$, target, names, key, array_to_string(parts, ' is null or ') || ' is null', predicate, has_null, deletes) into shrinks, deleted;
  if guarded and shrinks then
    raise exception '%: a key holding NULL has more stored rows than the batch brings for it', target
      using hint = 'Set meta: {delsert: {null_keys: match}} to replace them, or null_keys: distinct to keep them, as dbt does.';
  end if;
  return deleted;
end $routine$;

-- Updates the stored rows whose keys the batch has, and inserts the others.
create or replace procedure pg_temp.delsert_merge(
  target text, columns text[], parts text[], predicate text, nulls_match boolean, updated text[] = '{}', spared text[] = '{}')
language plpgsql as $routine$
declare
  matching text; assignments text; unknown text; has_null boolean; in_pass bigint; merged bigint := 0;
begin
  select string_agg(name, ', ') into unknown from unnest(updated || spared) name
  where lower(name) not in (select lower((parse_ident(unnest(columns)))[1]));
  if unknown is not null then
    raise exception '%: the merge config names %, which is not a column to load', target, unknown;
  end if;
  select string_agg(format('%s = dbt_internal_source.%1$s', name), ', ') into assignments
  from unnest(columns) name, lower((parse_ident(name))[1]) as plain
  where (updated = '{}' or plain = any (lower(updated::text)::text[])) and plain <> all (lower(spared::text)::text[])
    and not exists (select from pg_attribute where attrelid = target::regclass and quote_ident(attname) = name and attidentity = 'a');
  if nulls_match then
    execute format('select exists (select from pg_temp.delsert_batch where num_nulls(%s) > 0)', array_to_string(parts, ', ')) into nulls_match;
  end if;
  -- Keys that hold a NULL get a pass of their own. As JSON, NULL equals NULL and the join can still be hashed.
  foreach has_null in array case when nulls_match then array[false, true] else array[false] end loop
    select string_agg(format(case when has_null then 'jsonb_build_array(%s) = jsonb_build_array(%s)' else '%s = %s' end,
                             'dbt_internal_dest.' || part, 'dbt_internal_source.' || part), ' and ')
    into matching from unnest(parts) part;
    execute format($sql$
      merge into %s as dbt_internal_dest using (select * from pg_temp.delsert_batch where %s) as dbt_internal_source on %s and %s
      when matched then %s
      when not matched then insert (%s) overriding system value values (dbt_internal_source.%s)
    $sql$, target, case when nulls_match then format('(num_nulls(%s) > 0) = %L', array_to_string(parts, ', '), has_null) else 'true' end,
           matching, predicate, coalesce('update set ' || assignments, 'do nothing'),
           array_to_string(columns, ', '), array_to_string(columns, ', dbt_internal_source.'));
    get diagnostics in_pass = row_count;
    merged := merged + in_pass;
  end loop;
  if merged > 0 then raise notice '%: merged %', target, merged; end if;
exception when cardinality_violation then
  raise exception '%: the batch has several rows for one stored key: %', target, sqlerrm
    using hint = 'Make the key unique. If NULLs in it are not to match, set meta: {delsert: {null_keys: distinct}}.';
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;

\warn '[2/8] model orders'
-- Written by delsert from models/orders.sql. Change that file, not this one.
-- Builds public.orders, or replaces the rows whose key (id) the batch has.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."orders"';
  stored boolean; failed int; message text; kept jsonb; columns text[]; deleted bigint; inserted bigint;
begin
  stored := pg_temp.delsert_begin(target, 'released');
  execute $model$
select 1 as failed, 'orders: the columns of public.raw have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when a.col_name in ('id', 'code', 'n') then 1 end) <> 3
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('"public"."raw"') and attnum > 0 and not attisdropped) as a)
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; end if;
  if not stored then
    execute $model$create table "public"."delsert_new_3f03617b84bc" as (
select id, code, n, 1 as one
from "released"."public"."raw"
)$model$;
    execute $sql$create index delsert_index_813538c3141cc905_new on "public"."delsert_new_3f03617b84bc" using btree ("n")$sql$;
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_3f03617b84bc"', rebuilt_next);
  else
    execute $model$create temp table delsert_batch as (
select id, code, n, 1 as one
from "released"."public"."raw"
 where n > 1
)$model$;
    columns := pg_temp.delsert_reconcile(target, 'fail', rebuilt_next);
    call pg_temp.delsert_prepare_key(target, array['"id"'], may_index => true);
    execute $sql$
      with batch_keys as (select distinct "id" from pg_temp.delsert_batch)
      delete from "public"."orders" where ("id") in (select * from batch_keys)
    $sql$;
    get diagnostics deleted = row_count;
    deleted := deleted + pg_temp.delsert_null_keys(target, array['"id"'], 'true', guarded => true);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: deleted %, inserted %', target, deleted, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Applies on_schema_change, makes sure that no value changes on its way in, and returns the columns to insert.
create or replace function pg_temp.delsert_reconcile(target text, policy text, rebuilt_next text[]) returns text[]
language plpgsql as $routine$
declare
  col record; says_nothing boolean; wider text; inserted text[]; drift text[]; changes text[]; retyped int[]; dropped int[]; converted text[];
begin
  for col in
    select quote_ident(attname) as name, t.attnum, t.attgenerated <> '' as generated, t.attidentity <> '' as numbered,
           format_type(t.atttypid, t.atttypmod) as stored, format_type(b.atttypid, b.atttypmod) as brought,
           t.atttypid = b.atttypid as same_base,
           array[t.atttypid, b.atttypid] <@ array['text', 'varchar']::regtype[]::oid[] as texts,
           coalesce(' collate ' || nullif(nullif(coalesce(t.attcollation, b.attcollation), 0), 100)::regcollation, '') as collated
    from (select * from pg_attribute where attrelid = target::regclass and attnum > 0 and not attisdropped) t
    full join (select * from pg_attribute where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0) b using (attname)
    order by t.attnum, b.attnum
  loop
    if col.generated or col.numbered and col.brought is null then
      continue;  -- the table fills it
    elsif col.brought is null then
      if policy = 'sync_all_columns' then
        changes := changes || ('drop ' || col.name);
        dropped := dropped || col.attnum::int;
      elsif policy <> 'append_new_columns' then
        drift := drift || (col.name || ' is no longer selected');
      end if;
      continue;
    elsif col.stored is null then
      continue when policy = 'ignore';
      if policy = 'fail' then drift := drift || (col.name || ' is new'); end if;
      changes := changes || format('add %s %s%s', col.name, col.brought, col.collated);
    elsif col.stored <> col.brought then
      if policy = 'fail' and not col.texts then
        drift := drift || format('%s is now %s, not %s', col.name, col.brought, col.stored);
      end if;
      -- A bare NULL is text, and says nothing of the column's type.
      says_nothing := false;
      if col.brought = 'text' and not col.texts then
        execute format('select count(%s) = 0 from pg_temp.delsert_batch', col.name) into says_nothing;
      end if;
      wider := case when col.texts or policy = 'sync_all_columns' and not says_nothing
                    then pg_temp.delsert_wider_type(target, col.name, col.stored, col.brought) end;
      if wider is not null then
        changes := changes || format('alter %s type %s%s using %1$s::%2$s', col.name, wider,
                                     case when col.texts then col.collated end);
        retyped := retyped || col.attnum::int;
      end if;
      wider := coalesce(wider, col.stored);
      if wider not in (col.brought, case when col.texts then 'text' else '' end)
         and pg_temp.delsert_would_change('pg_temp.delsert_batch', col.name, col.brought, wider) then
        raise exception '%: the column % is %, which would change a value of the batch (%)', target, col.name, wider, col.brought
          using hint = 'Widen the column, cast it in the model, or use --full-refresh.';
      end if;
      -- Keys must be compared as they will be stored.
      if not (col.same_base or col.texts or wider = col.brought) then
        converted := converted || format('alter %s type %s using %1$s::%2$s', col.name, wider);
      end if;
    end if;
    inserted := inserted || col.name;
  end loop;

  if drift is not null then
    raise exception '% does not fit its model: %', target, array_to_string(drift, ', ')
      using hint = format('on_schema_change is %s. Change that, alter the table, or use --full-refresh.', policy);
  end if;
  if changes is not null then
    call pg_temp.delsert_alter(target, changes, retyped, dropped, rebuilt_next);
  end if;
  if converted is not null then
    execute 'alter table pg_temp.delsert_batch ' || array_to_string(converted, ', ');
    comment on table pg_temp.delsert_batch is 'converted';
  end if;
  -- From now on the table holds rows that no rebuild can make again.
  if obj_description(to_regtype(target), 'pg_type') = 'delsert: rebuilt by every run' then
    execute format('comment on type %s is null', target);
  end if;
  return inserted;
end $routine$;

-- The type that a column should grow to for the batch, or null to keep it. It never narrows, nor changes a stored value.
create or replace function pg_temp.delsert_wider_type(target text, name text, stored text, brought text) returns text
language plpgsql as $routine$
declare
  old constant int[] := string_to_array(substring(stored from '\(([-\d,]+)\)'), ',');
  new constant int[] := string_to_array(substring(brought from '\(([-\d,]+)\)'), ',');
  shared regtype; wider text;
begin
  if not (select pg_has_role(relowner, 'usage') from pg_class where oid = target::regclass) then
    return null;
  elsif array[stored, brought]::regtype[] <@ array['text', 'varchar']::regtype[] then
    return case when new > old then brought
                when old is not null and new is null and pg_temp.delsert_would_change('pg_temp.delsert_batch', name, brought, stored) then brought end;
  elsif stored::regtype = brought::regtype and old is not null then
    wider := case when new is null then brought
                  when stored ~ '^numeric' then regexp_replace(stored, '\(.*\)', format('(%s,%s)',
                    greatest(old[1] - old[2], new[1] - new[2]) + greatest(old[2], new[2]), greatest(old[2], new[2])))
                  when new > old then brought end;
    return nullif(wider, stored);
  end if;
  begin
    execute format('select pg_typeof(coalesce(null::%s, null::%s))', stored, brought) into shared;
  exception when datatype_mismatch or cannot_coerce then  -- unrelated types: text holds anything, so only it stays
    shared := case when stored::regtype in ('text'::regtype, 'varchar') then stored else brought end;
  when not_null_violation then  -- a domain
    shared := stored;
  end;
  -- Today's numbers may fit a small decimal or a real by chance.
  if stored::regtype::text ~ '^(smallint|integer|bigint|numeric)$' and shared::text ~ '^(numeric|real)$' then
    shared := case shared::text when 'real' then 'double precision' else 'numeric' end;
    brought := shared;
  end if;
  if shared <> stored::regtype then
    foreach wider in array array[brought, format_type(shared, -1)] loop
      if not pg_temp.delsert_would_change(target, name, stored, wider) then return wider; end if;
    end loop;
  end if;
  return null;
end $routine$;

-- Whether any value of a column would be rounded, cut or refused by another type.
create or replace function pg_temp.delsert_would_change(relation text, name text, own_type text, other_type text)
returns boolean language plpgsql as $routine$
declare
  test constant text := 'select exists (select from %s where %s::%s::%s%s is distinct from %2$s%5$s)';
  changes boolean;
begin
  begin
    execute format(test, relation, name, other_type, own_type, '') into changes;
  exception when undefined_function then  -- a type with no equality, such as json
    execute format(test, relation, name, other_type, own_type, '::text') into changes;
  end;
  return changes;
exception when data_exception or integrity_constraint_violation or cannot_coerce then
  return true;
end $routine$;

-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
create or replace procedure pg_temp.delsert_alter(target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  v record; step text; views jsonb; kept jsonb; traits jsonb := '{}'; waiting text[];
begin
  select string_agg(indexrelid::regclass::text, ', ') into step from pg_index
  where indrelid = target::regclass and indisunique and indkey::int2[]::int[] && dropped and not indkey::int2[]::int[] <@ dropped;
  if step is not null then
    raise exception 'dropping columns of % would drop the unique index % with them', target, step using hint = 'Drop or change it first.';
  end if;
  begin
    execute statement;
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := pg_temp.delsert_lock_views(target::regclass, retyped || dropped);
  end;

  begin
    for v in select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc loop
      traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from pg_temp.delsert_traits(v.id) t));
      execute format('drop %s %s', v.kind, v.name);
    end loop;
    select jsonb_agg(t) into kept from pg_temp.delsert_traits(target::regclass) t where kind in ('trigger', 'policy');
    for step in select jsonb_array_elements(kept) ->> 'removal' loop execute step; end loop;
    execute statement;
    call pg_temp.delsert_restore(target, kept);
    for v in select * from jsonb_to_recordset(views) as v (name text, definition text, refresh jsonb, depth int) order by depth loop
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, coalesce(nullif(traits -> v.name, 'null'), '[]') || v.refresh);
    end loop;
  exception when syntax_error_or_access_rule_violation then
    waiting := array(select definition from jsonb_to_recordset(views) as w (id oid, kind text, definition text, depth int)
                     where kind = 'view' and id in (select to_regclass(unnest(rebuilt_next))) order by depth);
    if waiting = '{}' then
      raise exception 'changing the columns of % would break %: %', target, v.name, sqlerrm using hint = 'Change or drop that view first.';
    end if;
    call pg_temp.delsert_park_copy(target, waiting);
    call pg_temp.delsert_alter(target, changes, retyped, dropped, '{}');
  end;
end $routine$;

-- Points views at a copy of a table, with its grants and policies, which they read until this run rebuilds them.
create or replace procedure pg_temp.delsert_park_copy(target text, definitions text[]) language plpgsql as $routine$
declare
  own constant regclass := target::regclass;
  traits constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(own) t where early or kind in ('policy', 'row security'));
  step text;
begin
  execute format('alter table %s rename to delsert_aside', target);
  execute format('create table %s as table %s', target, own);
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, traits);
  foreach step in array definitions loop execute 'create or replace ' || step; end loop;
  execute format('alter table %s rename to delsert_old_%s', target, target::regclass::oid);
  execute format('alter table %s rename to %I', own, (parse_ident(target))[2]);
end $routine$;

-- Checks that the batch has the key. Then indexes the key once that pays, and analyzes the batch where that helps.
create or replace procedure pg_temp.delsert_prepare_key(target text, parts text[], may_index boolean)
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  own_name constant text := 'delsert_key_' || left(md5(target || key), 16);
  stored_size constant bigint := pg_relation_size(target::regclass);
  batch_size constant bigint := pg_relation_size('pg_temp.delsert_batch');
  distinct_keys bigint; is_text boolean; too_long boolean := false; own record;
begin
  begin
    execute format('select count(distinct (%s)), bool_or(%s) from (select * from pg_temp.delsert_batch limit 1000) batch', key,
                   (select string_agg(format('(select typlen < 0 from pg_type where oid = pg_typeof(%s))', part), ' or ') from unnest(parts) part))
      into distinct_keys, is_text;
  exception when undefined_column or undefined_table then
    raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
  end;
  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if is_text and (may_index or (select relhasindex from pg_class where oid = target::regclass)) then
    -- A btree refuses an entry above about 2,700 bytes, and our index must never fail a run.
    execute format('select exists (select from pg_temp.delsert_batch where %s > 2000)',
                   (select string_agg(format('coalesce(octet_length(%s::text), 0)', part), ' + ') from unnest(parts) part)) into too_long;
  end if;
  for own in select indexrelid::regclass as name from pg_index join pg_class c on c.oid = indexrelid
             where indrelid = target::regclass and relname like 'delsert\_key\_%' and pg_has_role(relowner, 'usage')
               and (too_long or not starts_with(relname, own_name))
  loop
    execute format('drop index %s', own.name);
  end loop;

  if may_index and not too_long and not exists (
    select from pg_index i join pg_class c on c.oid = indexrelid
    where indrelid = target::regclass and (starts_with(relname, own_name)
      or indisvalid and indpred is null and (indisunique or indnkeyatts >= cardinality(parts))
         and relam in (select oid from pg_am where amname in ('btree', 'hash'))
         and parts @> array(select '"' || replace(coalesce(attname, ''), '"', '""') || '"'
                            from unnest(indkey[0:least(indnkeyatts, cardinality(parts)) - 1]) number
                            left join pg_attribute on (attrelid, attnum) = (indrelid, number))))
  then
    begin
      execute format('create index %I on %s (%s)', own_name || '_' || target::regclass::oid, target, key);
      if (select reltuples < 0 from pg_class where oid = target::regclass) then execute 'analyze ' || target; end if;
    exception when others then  -- not our table, or not a key that a btree takes: the delete scans, as it would have
    end;
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if distinct_keys between 1 and 199 and stored_size > 1024 * 1024 or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when key !~ '\(' then '(' || key || ')' else '' end;
  end if;
end $routine$;

-- Deletes the stored rows whose key holds a NULL and is in the batch, and returns their number.
-- Such rows may be unrelated history, so a guarded run refuses to leave a key with fewer rows than it had.
create or replace function pg_temp.delsert_null_keys(target text, parts text[], predicate text, guarded boolean, deletes boolean = true)
returns bigint language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  has_null constant text := format('num_nulls(%s) > 0', key);
  names constant text := (select string_agg('key_' || n, ', ') from generate_subscripts(parts, 1) n);
  found_any boolean; shrinks boolean; deleted bigint;
begin
  execute format('select exists (select from pg_temp.delsert_batch where %s)', has_null) into found_any;
  if not found_any then return 0; end if;
  -- PARTITION BY takes NULLs as equal and, unlike a join on IS NOT DISTINCT FROM, cannot go quadratic.
  execute format($sql$
    with keyed (rel, tid, %2$s) as (
      select tableoid, ctid, %3$s from %1$s as dbt_internal_dest where (%4$s) and %5$s
      union all select null, null, %3$s from pg_temp.delsert_batch where %6$s
    ), counted as (
      select rel, tid, count(tid) over same as stored, count(*) over same - count(tid) over same as brought
      from keyed window same as (partition by %2$s)
    ), gone as (
      delete from %1$s as t where %7$L and (t.tableoid, t.ctid) in (select rel, tid from counted where brought > 0) returning 1
    )
    select exists (select from counted where brought between 1 and stored - 1), (select count(*) from gone)
  $sql$, target, names, key, array_to_string(parts, ' is null or ') || ' is null', predicate, has_null, deletes) into shrinks, deleted;
  if guarded and shrinks then
    raise exception '%: a key holding NULL has more stored rows than the batch brings for it', target
      using hint = 'Set meta: {delsert: {null_keys: match}} to replace them, or null_keys: distinct to keep them, as dbt does.';
  end if;
  return deleted;
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main(rebuilt_next => array['"public"."totals"', '"public"."wide"']);
end $delsert$;

\warn '[3/8] model totals'
-- Written by delsert from models/totals.sql. Change that file, not this one.
-- Builds the table public.totals.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."totals"';
  failed int; message text; kept jsonb;
begin
  perform pg_temp.delsert_begin(target, 'released');
  execute $model$create temp table delsert_shape as (
select shape.* from (select 1 as one) as one left join (
select 1 as id, max(n) as n from "released"."public"."orders"
) as shape on false limit 0
)$model$;
  execute $sql$create temp table delsert_contract (
  "id" integer,
  "n" integer
)$sql$;
  execute $model$
select 1 as failed, 'totals breaks its contract: ' || names || '' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as b on a.col_name = b.col_name
  where b.col_name is null or replace(a.col_type::regtype::text, 'character varying', 'text') <> replace(b.col_type::regtype::text, 'character varying', 'text')
  union all
  select a.col_name || ' is not selected' as name
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_contract') and attnum > 0 and not attisdropped) as a
  left join (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('pg_temp.delsert_shape') and attnum > 0 and not attisdropped) as b on a.col_name = b.col_name
  where b.col_name is null
) as offending) as listed where names is not null
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; end if;
  drop table pg_temp.delsert_shape;
  drop table pg_temp.delsert_contract;
  execute $sql$create table "public"."delsert_new_04be0b4abf0c" (
  "id" integer,
  "n" integer not null
)$sql$;
  execute $model$insert into "public"."delsert_new_04be0b4abf0c" (
select "id", "n" from (
select 1 as id, max(n) as n from "released"."public"."orders"
) as model
)$model$;
  execute $sql$create index delsert_index_b3012125b0bd4bda_new on "public"."delsert_new_04be0b4abf0c" using btree ("n")$sql$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_04be0b4abf0c"', rebuilt_next);
  call pg_temp.delsert_constrain(target, array['primary key ("id")', 'check (n > 0)']);
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- Adds a contract's constraints, once the old table has given up their names. The comment marks them as the project's.
create or replace procedure pg_temp.delsert_constrain(target text, constraints text[]) language plpgsql as $routine$
declare
  step text; others oid[];
begin
  for step in select format('alter table %s drop constraint %I', target, conname) from pg_constraint
              where conrelid = target::regclass and obj_description(oid, 'pg_constraint') = 'delsert: contract'
  loop execute step; end loop;
  others := array(select oid from pg_constraint where conrelid = target::regclass);
  execute format('alter table %s add %s', target, array_to_string(constraints, ', add '));
  for step in select format('comment on constraint %I on %s is %L', conname, target, 'delsert: contract')
              from pg_constraint where conrelid = target::regclass and oid <> all (others) and contype <> 'n'
  loop execute step; end loop;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main(rebuilt_next => array['"public"."wide"', '"public"."history"']);
end $delsert$;

\warn '[4/8] test unusual'
-- Written by delsert from models/schema.yml. Change that file, not this one.
-- Runs the test unusual.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public_dbt_test__audit"."unusual"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, 'released');
  execute $model$create table "public_dbt_test__audit"."delsert_new_ba922bb46e86" as (
select n as value_field, count(*) as n_records
from "released"."public"."totals"
group by n
having n not in (1)
)$model$;
  kept := pg_temp.delsert_swap(target, '"public_dbt_test__audit"."delsert_new_ba922bb46e86"', rebuilt_next);
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;

do $delsert$
declare
  failed int; message text;
begin
  execute $model$
select 0 as failed, 'test unusual: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select * from "released"."public_dbt_test__audit"."unusual"
) as dbt_internal_test) as counted
where failures != 0
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; elsif failed = 0 then raise warning '%', message; end if;
end $delsert$;

\warn '[5/8] model wide'
-- Written by delsert from models/wide.sql. Change that file, not this one.
-- Builds the view public.wide.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."wide"';
  failed int; message text; kept jsonb;
begin
  perform pg_temp.delsert_begin(target, 'released');
  execute $model$
select 1 as failed, 'wide: the answer to a query has changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select coalesce(all_rows, '') from (select string_agg(line, ', ' order by line) as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from "released"."public"."raw" where id = 1
)
select '[' || coalesce('"' || replace(replace(replace(replace(replace(replace(cast(c1 as text), '%', '%25'), '"', '%22'), chr(92), '%5C'), chr(10), '%0A'), chr(13), '%0D'), chr(9), '%09') || '"', 'null') || ']' as line, case when c1 is not null then pg_typeof(c1)::text end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) is distinct from '["code 1"]'
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; end if;
  kept := pg_temp.delsert_replace_view(target, '"public"."delsert_new_c15ebf06a287"', rebuilt_next, $model$(
select n

  
    , 'code 1' as code_1
  

from "released"."public"."totals"
)$model$);
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Redefines the view in place where its columns allow. Otherwise it is made anew and swapped in.
create or replace function pg_temp.delsert_replace_view(target text, fresh text, rebuilt_next text[], query text) returns jsonb
language plpgsql as $routine$
declare
  kind "char"; options text;
begin
  -- CREATE OR REPLACE would reset options such as security_invoker.
  select relkind, 'with (' || array_to_string(reloptions, ', ') || ')' into kind, options from pg_class where oid = to_regclass(target);
  if kind is null or kind = 'v' then
    begin
      execute format('create or replace view %s %s as %s', target, options, query);
      call pg_temp.delsert_sweep();
      return null;
    exception when invalid_table_definition then
    end;
  end if;
  execute format('create view %s %s as %s', fresh, case when kind = 'v' then options end, query);
  return pg_temp.delsert_swap(target, fresh, rebuilt_next);
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;

\warn '[6/8] seed kinds'
-- Written by delsert from seeds/kinds.csv. Change that file, not this one.
-- Builds the table public.kinds.
do $delsert$ begin

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;


declare rebuilt_next constant text[] := array['"public"."events"']::text[];
declare
  target constant text := '"public"."kinds"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, 'released');
  execute $sql$create table "public"."delsert_new_d3ac949e7730" (
  "id" integer,
  "active" boolean
)$sql$;
  execute 'insert into "public"."delsert_new_d3ac949e7730" values' || $rows$
(1, true),
(2, false)
$rows$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_d3ac949e7730"', rebuilt_next);
  call pg_temp.delsert_restore(target, kept);
end;
end $delsert$;

\warn '[7/8] model events'
-- Written by delsert from models/events.sql. Change that file, not this one.
-- Builds public.events, or appends the batch.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."events"';
  model constant text := $model$
with __dbt__cte__active_kinds as (
select * from "released"."public"."kinds" where active
)
select id, active from __dbt__cte__active_kinds
$model$;
  stored boolean; kept jsonb; columns text[]; inserted bigint;
begin
  stored := pg_temp.delsert_begin(target, 'released');
  if not stored then
    execute 'create table "public"."delsert_new_c63077dab724" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_c63077dab724"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    columns := pg_temp.delsert_reconcile(target, 'ignore', rebuilt_next);
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: inserted %', target, inserted;
    drop table pg_temp.delsert_batch;
  end if;
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Applies on_schema_change, makes sure that no value changes on its way in, and returns the columns to insert.
create or replace function pg_temp.delsert_reconcile(target text, policy text, rebuilt_next text[]) returns text[]
language plpgsql as $routine$
declare
  col record; says_nothing boolean; wider text; inserted text[]; drift text[]; changes text[]; retyped int[]; dropped int[]; converted text[];
begin
  for col in
    select quote_ident(attname) as name, t.attnum, t.attgenerated <> '' as generated, t.attidentity <> '' as numbered,
           format_type(t.atttypid, t.atttypmod) as stored, format_type(b.atttypid, b.atttypmod) as brought,
           t.atttypid = b.atttypid as same_base,
           array[t.atttypid, b.atttypid] <@ array['text', 'varchar']::regtype[]::oid[] as texts,
           coalesce(' collate ' || nullif(nullif(coalesce(t.attcollation, b.attcollation), 0), 100)::regcollation, '') as collated
    from (select * from pg_attribute where attrelid = target::regclass and attnum > 0 and not attisdropped) t
    full join (select * from pg_attribute where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0) b using (attname)
    order by t.attnum, b.attnum
  loop
    if col.generated or col.numbered and col.brought is null then
      continue;  -- the table fills it
    elsif col.brought is null then
      if policy = 'sync_all_columns' then
        changes := changes || ('drop ' || col.name);
        dropped := dropped || col.attnum::int;
      elsif policy <> 'append_new_columns' then
        drift := drift || (col.name || ' is no longer selected');
      end if;
      continue;
    elsif col.stored is null then
      continue when policy = 'ignore';
      if policy = 'fail' then drift := drift || (col.name || ' is new'); end if;
      changes := changes || format('add %s %s%s', col.name, col.brought, col.collated);
    elsif col.stored <> col.brought then
      if policy = 'fail' and not col.texts then
        drift := drift || format('%s is now %s, not %s', col.name, col.brought, col.stored);
      end if;
      -- A bare NULL is text, and says nothing of the column's type.
      says_nothing := false;
      if col.brought = 'text' and not col.texts then
        execute format('select count(%s) = 0 from pg_temp.delsert_batch', col.name) into says_nothing;
      end if;
      wider := case when col.texts or policy = 'sync_all_columns' and not says_nothing
                    then pg_temp.delsert_wider_type(target, col.name, col.stored, col.brought) end;
      if wider is not null then
        changes := changes || format('alter %s type %s%s using %1$s::%2$s', col.name, wider,
                                     case when col.texts then col.collated end);
        retyped := retyped || col.attnum::int;
      end if;
      wider := coalesce(wider, col.stored);
      if wider not in (col.brought, case when col.texts then 'text' else '' end)
         and pg_temp.delsert_would_change('pg_temp.delsert_batch', col.name, col.brought, wider) then
        raise exception '%: the column % is %, which would change a value of the batch (%)', target, col.name, wider, col.brought
          using hint = 'Widen the column, cast it in the model, or use --full-refresh.';
      end if;
      -- Keys must be compared as they will be stored.
      if not (col.same_base or col.texts or wider = col.brought) then
        converted := converted || format('alter %s type %s using %1$s::%2$s', col.name, wider);
      end if;
    end if;
    inserted := inserted || col.name;
  end loop;

  if drift is not null then
    raise exception '% does not fit its model: %', target, array_to_string(drift, ', ')
      using hint = format('on_schema_change is %s. Change that, alter the table, or use --full-refresh.', policy);
  end if;
  if changes is not null then
    call pg_temp.delsert_alter(target, changes, retyped, dropped, rebuilt_next);
  end if;
  if converted is not null then
    execute 'alter table pg_temp.delsert_batch ' || array_to_string(converted, ', ');
    comment on table pg_temp.delsert_batch is 'converted';
  end if;
  -- From now on the table holds rows that no rebuild can make again.
  if obj_description(to_regtype(target), 'pg_type') = 'delsert: rebuilt by every run' then
    execute format('comment on type %s is null', target);
  end if;
  return inserted;
end $routine$;

-- The type that a column should grow to for the batch, or null to keep it. It never narrows, nor changes a stored value.
create or replace function pg_temp.delsert_wider_type(target text, name text, stored text, brought text) returns text
language plpgsql as $routine$
declare
  old constant int[] := string_to_array(substring(stored from '\(([-\d,]+)\)'), ',');
  new constant int[] := string_to_array(substring(brought from '\(([-\d,]+)\)'), ',');
  shared regtype; wider text;
begin
  if not (select pg_has_role(relowner, 'usage') from pg_class where oid = target::regclass) then
    return null;
  elsif array[stored, brought]::regtype[] <@ array['text', 'varchar']::regtype[] then
    return case when new > old then brought
                when old is not null and new is null and pg_temp.delsert_would_change('pg_temp.delsert_batch', name, brought, stored) then brought end;
  elsif stored::regtype = brought::regtype and old is not null then
    wider := case when new is null then brought
                  when stored ~ '^numeric' then regexp_replace(stored, '\(.*\)', format('(%s,%s)',
                    greatest(old[1] - old[2], new[1] - new[2]) + greatest(old[2], new[2]), greatest(old[2], new[2])))
                  when new > old then brought end;
    return nullif(wider, stored);
  end if;
  begin
    execute format('select pg_typeof(coalesce(null::%s, null::%s))', stored, brought) into shared;
  exception when datatype_mismatch or cannot_coerce then  -- unrelated types: text holds anything, so only it stays
    shared := case when stored::regtype in ('text'::regtype, 'varchar') then stored else brought end;
  when not_null_violation then  -- a domain
    shared := stored;
  end;
  -- Today's numbers may fit a small decimal or a real by chance.
  if stored::regtype::text ~ '^(smallint|integer|bigint|numeric)$' and shared::text ~ '^(numeric|real)$' then
    shared := case shared::text when 'real' then 'double precision' else 'numeric' end;
    brought := shared;
  end if;
  if shared <> stored::regtype then
    foreach wider in array array[brought, format_type(shared, -1)] loop
      if not pg_temp.delsert_would_change(target, name, stored, wider) then return wider; end if;
    end loop;
  end if;
  return null;
end $routine$;

-- Whether any value of a column would be rounded, cut or refused by another type.
create or replace function pg_temp.delsert_would_change(relation text, name text, own_type text, other_type text)
returns boolean language plpgsql as $routine$
declare
  test constant text := 'select exists (select from %s where %s::%s::%s%s is distinct from %2$s%5$s)';
  changes boolean;
begin
  begin
    execute format(test, relation, name, other_type, own_type, '') into changes;
  exception when undefined_function then  -- a type with no equality, such as json
    execute format(test, relation, name, other_type, own_type, '::text') into changes;
  end;
  return changes;
exception when data_exception or integrity_constraint_violation or cannot_coerce then
  return true;
end $routine$;

-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
create or replace procedure pg_temp.delsert_alter(target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  v record; step text; views jsonb; kept jsonb; traits jsonb := '{}'; waiting text[];
begin
  select string_agg(indexrelid::regclass::text, ', ') into step from pg_index
  where indrelid = target::regclass and indisunique and indkey::int2[]::int[] && dropped and not indkey::int2[]::int[] <@ dropped;
  if step is not null then
    raise exception 'dropping columns of % would drop the unique index % with them', target, step using hint = 'Drop or change it first.';
  end if;
  begin
    execute statement;
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := pg_temp.delsert_lock_views(target::regclass, retyped || dropped);
  end;

  begin
    for v in select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc loop
      traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from pg_temp.delsert_traits(v.id) t));
      execute format('drop %s %s', v.kind, v.name);
    end loop;
    select jsonb_agg(t) into kept from pg_temp.delsert_traits(target::regclass) t where kind in ('trigger', 'policy');
    for step in select jsonb_array_elements(kept) ->> 'removal' loop execute step; end loop;
    execute statement;
    call pg_temp.delsert_restore(target, kept);
    for v in select * from jsonb_to_recordset(views) as v (name text, definition text, refresh jsonb, depth int) order by depth loop
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, coalesce(nullif(traits -> v.name, 'null'), '[]') || v.refresh);
    end loop;
  exception when syntax_error_or_access_rule_violation then
    waiting := array(select definition from jsonb_to_recordset(views) as w (id oid, kind text, definition text, depth int)
                     where kind = 'view' and id in (select to_regclass(unnest(rebuilt_next))) order by depth);
    if waiting = '{}' then
      raise exception 'changing the columns of % would break %: %', target, v.name, sqlerrm using hint = 'Change or drop that view first.';
    end if;
    call pg_temp.delsert_park_copy(target, waiting);
    call pg_temp.delsert_alter(target, changes, retyped, dropped, '{}');
  end;
end $routine$;

-- Points views at a copy of a table, with its grants and policies, which they read until this run rebuilds them.
create or replace procedure pg_temp.delsert_park_copy(target text, definitions text[]) language plpgsql as $routine$
declare
  own constant regclass := target::regclass;
  traits constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(own) t where early or kind in ('policy', 'row security'));
  step text;
begin
  execute format('alter table %s rename to delsert_aside', target);
  execute format('create table %s as table %s', target, own);
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, traits);
  foreach step in array definitions loop execute 'create or replace ' || step; end loop;
  execute format('alter table %s rename to delsert_old_%s', target, target::regclass::oid);
  execute format('alter table %s rename to %I', own, (parse_ident(target))[2]);
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;

\warn '[8/8] snapshot history'
-- Written by delsert from snapshots/history.sql. Change that file, not this one.
-- Builds public.history, or adds the new versions of its rows.
do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."history"';
  model constant text := $model$
select source.*,
  md5(cast(coalesce(cast("id" as TEXT), '') || '|' || coalesce(cast(now()::timestamp without time zone as TEXT), '') as TEXT)) as "dbt_scd_id",
  now()::timestamp without time zone as "dbt_updated_at",
  now()::timestamp without time zone as "dbt_valid_from",
  case when false then now()::timestamp without time zone end /* a NULL of its type */ as "dbt_valid_to"
from (
select id, n from "released"."public"."totals"
) as source
$model$;
  stored boolean; kept jsonb; failed int; message text; columns text[]; inserted bigint;
begin
  stored := pg_temp.delsert_begin(target, 'released');
  if not stored then
    execute 'create table "public"."delsert_new_003510b2dd31" as (' || model || ')';
    kept := pg_temp.delsert_swap(target, '"public"."delsert_new_003510b2dd31"', rebuilt_next);
  else
    execute 'create temp table delsert_batch as (' || model || ')';
    execute $model$
select 1 as failed, 'history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from pg_temp.delsert_batch group by "id" having count(*) > 1)
  or exists (select 1 from pg_temp.delsert_batch group by "dbt_scd_id" having count(*) > 1)
$model$ into failed, message;
    if failed = 1 then raise exception '%', message; end if;
    execute $model$create temp table delsert_matched as (
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when $model$ || pg_temp.delsert_changed(target, array['n'], array['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to']) || $model$ then 1 else 0 end as changed
from (select stored_rows.*, "id" as delsert_key_0 from "released"."public"."history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "id" as delsert_key_0 from pg_temp.delsert_batch as source_rows) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when $model$ || pg_temp.delsert_changed(target, array['n'], array['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to']) || $model$ then 1 else 0 end as changed
from (select stored_rows.*, "id" as delsert_key_0 from "released"."public"."history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "id" as delsert_key_0 from pg_temp.delsert_batch as source_rows) as s on jsonb_build_array(t.delsert_key_0) = jsonb_build_array(s.delsert_key_0)
where s.delsert_key_0 is null
)$model$;
    columns := pg_temp.delsert_reconcile(target, 'append_new_columns', rebuilt_next);
    execute $sql$update "released"."public"."history" as t
set "dbt_valid_to" = m.ends
from (select * from pg_temp.delsert_matched) as m
where m.changed = 1 and t."dbt_scd_id" = m.stored_id and t."dbt_valid_to" is null$sql$;
    execute $sql$delete from pg_temp.delsert_batch where "dbt_scd_id" in (select * from (select source_id from pg_temp.delsert_matched where changed = 0) as same)$sql$;
    execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
                   target, array_to_string(columns, ', '));
    get diagnostics inserted = row_count;
    raise notice '%: inserted %', target, inserted;
    drop table pg_temp.delsert_batch;
    drop table pg_temp.delsert_matched;
  end if;
  call pg_temp.delsert_restore(target, kept);
end $main$;

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;

-- Applies on_schema_change, makes sure that no value changes on its way in, and returns the columns to insert.
create or replace function pg_temp.delsert_reconcile(target text, policy text, rebuilt_next text[]) returns text[]
language plpgsql as $routine$
declare
  col record; says_nothing boolean; wider text; inserted text[]; drift text[]; changes text[]; retyped int[]; dropped int[]; converted text[];
begin
  for col in
    select quote_ident(attname) as name, t.attnum, t.attgenerated <> '' as generated, t.attidentity <> '' as numbered,
           format_type(t.atttypid, t.atttypmod) as stored, format_type(b.atttypid, b.atttypmod) as brought,
           t.atttypid = b.atttypid as same_base,
           array[t.atttypid, b.atttypid] <@ array['text', 'varchar']::regtype[]::oid[] as texts,
           coalesce(' collate ' || nullif(nullif(coalesce(t.attcollation, b.attcollation), 0), 100)::regcollation, '') as collated
    from (select * from pg_attribute where attrelid = target::regclass and attnum > 0 and not attisdropped) t
    full join (select * from pg_attribute where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0) b using (attname)
    order by t.attnum, b.attnum
  loop
    if col.generated or col.numbered and col.brought is null then
      continue;  -- the table fills it
    elsif col.brought is null then
      if policy = 'sync_all_columns' then
        changes := changes || ('drop ' || col.name);
        dropped := dropped || col.attnum::int;
      elsif policy <> 'append_new_columns' then
        drift := drift || (col.name || ' is no longer selected');
      end if;
      continue;
    elsif col.stored is null then
      continue when policy = 'ignore';
      if policy = 'fail' then drift := drift || (col.name || ' is new'); end if;
      changes := changes || format('add %s %s%s', col.name, col.brought, col.collated);
    elsif col.stored <> col.brought then
      if policy = 'fail' and not col.texts then
        drift := drift || format('%s is now %s, not %s', col.name, col.brought, col.stored);
      end if;
      -- A bare NULL is text, and says nothing of the column's type.
      says_nothing := false;
      if col.brought = 'text' and not col.texts then
        execute format('select count(%s) = 0 from pg_temp.delsert_batch', col.name) into says_nothing;
      end if;
      wider := case when col.texts or policy = 'sync_all_columns' and not says_nothing
                    then pg_temp.delsert_wider_type(target, col.name, col.stored, col.brought) end;
      if wider is not null then
        changes := changes || format('alter %s type %s%s using %1$s::%2$s', col.name, wider,
                                     case when col.texts then col.collated end);
        retyped := retyped || col.attnum::int;
      end if;
      wider := coalesce(wider, col.stored);
      if wider not in (col.brought, case when col.texts then 'text' else '' end)
         and pg_temp.delsert_would_change('pg_temp.delsert_batch', col.name, col.brought, wider) then
        raise exception '%: the column % is %, which would change a value of the batch (%)', target, col.name, wider, col.brought
          using hint = 'Widen the column, cast it in the model, or use --full-refresh.';
      end if;
      -- Keys must be compared as they will be stored.
      if not (col.same_base or col.texts or wider = col.brought) then
        converted := converted || format('alter %s type %s using %1$s::%2$s', col.name, wider);
      end if;
    end if;
    inserted := inserted || col.name;
  end loop;

  if drift is not null then
    raise exception '% does not fit its model: %', target, array_to_string(drift, ', ')
      using hint = format('on_schema_change is %s. Change that, alter the table, or use --full-refresh.', policy);
  end if;
  if changes is not null then
    call pg_temp.delsert_alter(target, changes, retyped, dropped, rebuilt_next);
  end if;
  if converted is not null then
    execute 'alter table pg_temp.delsert_batch ' || array_to_string(converted, ', ');
    comment on table pg_temp.delsert_batch is 'converted';
  end if;
  -- From now on the table holds rows that no rebuild can make again.
  if obj_description(to_regtype(target), 'pg_type') = 'delsert: rebuilt by every run' then
    execute format('comment on type %s is null', target);
  end if;
  return inserted;
end $routine$;

-- The type that a column should grow to for the batch, or null to keep it. It never narrows, nor changes a stored value.
create or replace function pg_temp.delsert_wider_type(target text, name text, stored text, brought text) returns text
language plpgsql as $routine$
declare
  old constant int[] := string_to_array(substring(stored from '\(([-\d,]+)\)'), ',');
  new constant int[] := string_to_array(substring(brought from '\(([-\d,]+)\)'), ',');
  shared regtype; wider text;
begin
  if not (select pg_has_role(relowner, 'usage') from pg_class where oid = target::regclass) then
    return null;
  elsif array[stored, brought]::regtype[] <@ array['text', 'varchar']::regtype[] then
    return case when new > old then brought
                when old is not null and new is null and pg_temp.delsert_would_change('pg_temp.delsert_batch', name, brought, stored) then brought end;
  elsif stored::regtype = brought::regtype and old is not null then
    wider := case when new is null then brought
                  when stored ~ '^numeric' then regexp_replace(stored, '\(.*\)', format('(%s,%s)',
                    greatest(old[1] - old[2], new[1] - new[2]) + greatest(old[2], new[2]), greatest(old[2], new[2])))
                  when new > old then brought end;
    return nullif(wider, stored);
  end if;
  begin
    execute format('select pg_typeof(coalesce(null::%s, null::%s))', stored, brought) into shared;
  exception when datatype_mismatch or cannot_coerce then  -- unrelated types: text holds anything, so only it stays
    shared := case when stored::regtype in ('text'::regtype, 'varchar') then stored else brought end;
  when not_null_violation then  -- a domain
    shared := stored;
  end;
  -- Today's numbers may fit a small decimal or a real by chance.
  if stored::regtype::text ~ '^(smallint|integer|bigint|numeric)$' and shared::text ~ '^(numeric|real)$' then
    shared := case shared::text when 'real' then 'double precision' else 'numeric' end;
    brought := shared;
  end if;
  if shared <> stored::regtype then
    foreach wider in array array[brought, format_type(shared, -1)] loop
      if not pg_temp.delsert_would_change(target, name, stored, wider) then return wider; end if;
    end loop;
  end if;
  return null;
end $routine$;

-- Whether any value of a column would be rounded, cut or refused by another type.
create or replace function pg_temp.delsert_would_change(relation text, name text, own_type text, other_type text)
returns boolean language plpgsql as $routine$
declare
  test constant text := 'select exists (select from %s where %s::%s::%s%s is distinct from %2$s%5$s)';
  changes boolean;
begin
  begin
    execute format(test, relation, name, other_type, own_type, '') into changes;
  exception when undefined_function then  -- a type with no equality, such as json
    execute format(test, relation, name, other_type, own_type, '::text') into changes;
  end;
  return changes;
exception when data_exception or integrity_constraint_violation or cannot_coerce then
  return true;
end $routine$;

-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
create or replace procedure pg_temp.delsert_alter(target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  v record; step text; views jsonb; kept jsonb; traits jsonb := '{}'; waiting text[];
begin
  select string_agg(indexrelid::regclass::text, ', ') into step from pg_index
  where indrelid = target::regclass and indisunique and indkey::int2[]::int[] && dropped and not indkey::int2[]::int[] <@ dropped;
  if step is not null then
    raise exception 'dropping columns of % would drop the unique index % with them', target, step using hint = 'Drop or change it first.';
  end if;
  begin
    execute statement;
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := pg_temp.delsert_lock_views(target::regclass, retyped || dropped);
  end;

  begin
    for v in select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc loop
      traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from pg_temp.delsert_traits(v.id) t));
      execute format('drop %s %s', v.kind, v.name);
    end loop;
    select jsonb_agg(t) into kept from pg_temp.delsert_traits(target::regclass) t where kind in ('trigger', 'policy');
    for step in select jsonb_array_elements(kept) ->> 'removal' loop execute step; end loop;
    execute statement;
    call pg_temp.delsert_restore(target, kept);
    for v in select * from jsonb_to_recordset(views) as v (name text, definition text, refresh jsonb, depth int) order by depth loop
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, coalesce(nullif(traits -> v.name, 'null'), '[]') || v.refresh);
    end loop;
  exception when syntax_error_or_access_rule_violation then
    waiting := array(select definition from jsonb_to_recordset(views) as w (id oid, kind text, definition text, depth int)
                     where kind = 'view' and id in (select to_regclass(unnest(rebuilt_next))) order by depth);
    if waiting = '{}' then
      raise exception 'changing the columns of % would break %: %', target, v.name, sqlerrm using hint = 'Change or drop that view first.';
    end if;
    call pg_temp.delsert_park_copy(target, waiting);
    call pg_temp.delsert_alter(target, changes, retyped, dropped, '{}');
  end;
end $routine$;

-- Points views at a copy of a table, with its grants and policies, which they read until this run rebuilds them.
create or replace procedure pg_temp.delsert_park_copy(target text, definitions text[]) language plpgsql as $routine$
declare
  own constant regclass := target::regclass;
  traits constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(own) t where early or kind in ('policy', 'row security'));
  step text;
begin
  execute format('alter table %s rename to delsert_aside', target);
  execute format('create table %s as table %s', target, own);
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, traits);
  foreach step in array definitions loop execute 'create or replace ' || step; end loop;
  execute format('alter table %s rename to delsert_old_%s', target, target::regclass::oid);
  execute format('alter table %s rename to %I', own, (parse_ident(target))[2]);
end $routine$;

-- The condition under which the source row s is a new version of the stored row t. A new column makes every row one.
create or replace function pg_temp.delsert_changed(target text, checked text[], spared text[]) returns text
language plpgsql as $routine$
begin
  return (
    select string_agg(case when b.name is null or t.attname is not null then format('t.%I is distinct from s.%1$I', name) else 'true' end, ' or ')
    from (select attname::text as name from pg_attribute
          where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0 and attname <> all (spared)
            and (checked = '{}' or attname = any (checked))) b
    full join unnest(checked) name using (name)
    left join pg_attribute t on t.attrelid = target::regclass and t.attname = name);
end $routine$;

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;

-- Replaces the rows of a table that cannot be swapped, and returns what it took off the table, for after the post-hooks.
create or replace function pg_temp.delsert_refill(target text, fresh text) returns jsonb language plpgsql as $routine$
declare
  kept constant jsonb := (select jsonb_agg(t) from pg_temp.delsert_traits(target::regclass) t where not early);
  step text; columns text;
begin
  -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('trigger', 'rule')
  loop execute step; end loop;
  execute 'delete from ' || target;
  for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind in ('index', 'constraint', 'policy')
              union all select 'drop index ' || c.oid::regclass from pg_index join pg_class c on c.oid = indexrelid
              where indrelid = target::regclass and relname like 'delsert\_index\_%'
  loop
    begin
      execute step;
    exception when dependent_objects_still_exist or undefined_object then  -- it stays, or went with another
    end;
  end loop;
  for step in select format('alter table %s alter %I set not null', target, attname) from pg_attribute
              where attrelid = fresh::regclass and attnum > 0 and attnotnull
              union all select format('create %s index %I on %s %s', case when indisunique then 'unique' end,
                                      left(relname, -4) || '_' || target::regclass::oid, target, substring(pg_get_indexdef(c.oid) from ' USING .*'))
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%'
  loop execute step; end loop;
  select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
  where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
  execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s', target, columns, fresh);
  return kept;
end $routine$;

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;

-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
