
-- The long way of fit_columns(), for a batch whose columns differ from the table's. It applies on_schema_change, makes
-- sure that no value changes on its way in, and returns the columns to insert.
create or replace function @runtime@.reconcile_columns(target text, policy text, rebuilt_next text[])
returns text[] language plpgsql as $routine$
declare
  col record;
  final_type text;
  inserted text[];
  drift text[];      -- what the policy forbids
  changes text[];    -- to the table
  retyped int[];
  dropped int[];
  converted text[];  -- changes to the batch
begin
  -- `stored` and `brought` are a column's types in the table and in the batch, or NULL where one lacks it.
  for col in
    select quote_ident(attname) as name, t.attnum, t.attgenerated <> '' as generated, t.attidentity <> '' as numbered,
           format_type(t.atttypid, t.atttypmod) as stored, format_type(b.atttypid, b.atttypmod) as brought,
           t.atttypid = b.atttypid as same_base,
           array[t.atttypid, b.atttypid] <@ array['text', 'varchar']::regtype[]::oid[] as texts,
           ' collate ' || nullif(t.attcollation, 0)::regcollation as stored_collation,
           t.attcollation not in (0, b.attcollation) and b.attcollation <> 0 as collates_otherwise,
           -- The database's default collation has the number 100.
           coalesce(' collate ' || nullif(nullif(coalesce(t.attcollation, b.attcollation), 0), 100)::regcollation, '')
             as collated
    from (select * from pg_attribute where attrelid = target::regclass and attnum > 0 and not attisdropped) t
    full join (select * from pg_attribute where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0) b
      using (attname)
    order by t.attnum, b.attnum
  loop
    -- The table fills it.
    continue when col.generated or col.numbered and col.brought is null;

    -- The model no longer selects it.
    if col.brought is null then
      if policy = 'sync_all_columns' then
        changes := changes || ('drop ' || col.name);
        dropped := dropped || col.attnum::int;
      elsif policy <> 'append_new_columns' then
        drift := drift || (col.name || ' is no longer selected');
      end if;
      continue;
    end if;

    -- It is new.
    if col.stored is null then
      continue when policy = 'ignore';
      if policy = 'fail' then
        drift := drift || (col.name || ' is new');
      end if;
      changes := changes || format('add %s %s%s', col.name, col.brought, col.collated);
    end if;

    -- It has another type.
    if col.stored <> col.brought then
      if policy = 'fail' and not col.texts then
        drift := drift || format('%s is now %s, not %s', col.name, col.brought, col.stored);
      end if;

      final_type := @runtime@.settle_type(target, col.name, col.stored, col.brought, col.texts, policy);
      if final_type <> col.stored then
        changes := changes || format('alter %s type %s%s using %1$s::%2$s', col.name, final_type,
                                     case when col.texts then col.collated end);
        retyped := retyped || col.attnum::int;
      end if;
    end if;

    -- Keys must be compared as they will be stored: in the type and the collation of the table's column.
    if col.stored <> col.brought and not (col.same_base or col.texts or final_type = col.brought) then
      converted := converted || format('alter %s type %s%s using %1$s::%2$s', col.name, final_type,
                                       case when final_type = col.stored then col.stored_collation end);
    elsif col.collates_otherwise then
      converted := converted || format('alter %s type %s%s', col.name, col.brought, col.stored_collation);
    end if;
    inserted := inserted || col.name;
  end loop;

  if drift is not null then
    raise exception '% does not fit its model: %', target, array_to_string(drift, ', ')
      using hint = format('on_schema_change is %s. Change that, alter the table, or use --full-refresh.', policy);
  end if;
  if changes is not null then
    call @runtime@.alter_columns(target, changes, retyped, dropped, rebuilt_next);
  end if;
  if converted is not null then
    execute 'alter table pg_temp.delsert_batch ' || array_to_string(converted, ', ');
    comment on table pg_temp.delsert_batch is 'converted';  -- for clear_period()
  end if;
  return inserted;
end $routine$;
