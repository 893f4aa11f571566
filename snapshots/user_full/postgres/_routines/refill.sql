-- delsert snapshot 1
-- node: "routine.delsert.refill"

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
