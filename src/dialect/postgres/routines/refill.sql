
-- Replaces the rows of a relation that cannot be swapped. Returns the traits that wait for carry_over().
create or replace function @runtime@.refill(target text, fresh text)
returns jsonb language plpgsql as $routine$
declare
  own_kind constant "char" := (select relkind from pg_class where oid = target::regclass);
  fresh_name constant text := (select format('%s.%I', relnamespace::regnamespace, relname)
                               from pg_class where oid = fresh::regclass);
  traits jsonb;
  kept jsonb;
  wanted text;
  step text;
  columns text;
begin
  -- A serial column of a contract keeps its sequence, and the default that draws from it.
  select jsonb_agg(t) into traits from @runtime@.traits(target::regclass) t
  where not (kind = 'default' and creation ~ 'delsert_new_');
  select string_agg(case when kind = 'index'
           then replace(statement, name, left(name, -4) || '_' || target::regclass::oid) else statement end, '; ')
  into wanted
  from @runtime@.traits(fresh::regclass), replace(creation, fresh_name || ' ', target || ' ') as statement
  where kind in ('not null', 'index', 'constraint') or kind = 'default' and statement !~ 'delsert_new_'
    or name = 'unlogged' and own_kind = 'r';

  if own_kind = 'm' then
    kept := @runtime@.strip_traits(target, traits);
    execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
  else
    -- A rebuild fires no triggers or rules. A replica needs the key until the rows are gone.
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text)
                where kind in ('trigger', 'rule')
    loop
      execute step;
    end loop;
    execute 'delete from ' || target;

    -- The identity of a contract stays too.
    select jsonb_agg(trait) into traits from jsonb_array_elements(traits) as trait
    where trait ->> 'key' not in (select 'identity ' || attname from pg_attribute
                                  where attrelid = fresh::regclass and attidentity <> '');
    kept := @runtime@.strip_traits(target, traits, also => array['index', 'constraint', 'policy']);

    select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
    where attrelid = target::regclass and attnum > 0 and not attisdropped and attgenerated = '';
    execute format('insert into %s (%s) overriding system value select %2$s from %3$s; drop table %3$s',
                   target, columns, fresh);
  end if;

  if wanted is not null then
    call @runtime@.run_and_record(target, wanted);
  end if;
  return kept;
end $routine$;
