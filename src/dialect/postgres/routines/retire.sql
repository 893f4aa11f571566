
-- Parks the relation that `fresh` is to replace, and returns those of its traits that `fresh` could have.
create or replace function @runtime@.retire(target text, fresh oid)
returns jsonb language plpgsql as $routine$
declare
  old constant oid := target::regclass;
  -- A view has no storage, and a table has none of a view's options.
  one_is_view constant boolean := (select count(*) = 1 from pg_class where oid in (old, fresh) and relkind = 'v');
  traits jsonb;
  step text;
begin
  select jsonb_agg(t) into traits from @runtime@.traits(old) t
  where not (one_is_view and kind ~ '^(option|storage|not null|default|column .*)$');

  for step in
    select removal from jsonb_to_recordset(traits) as t (kind text, removal text)
    where kind in ('reference', 'statistics')
    union all
    -- A serial column's sequence would be dropped with its table.
    select format('alter sequence %s owned by none', definition)
    from jsonb_to_recordset(traits) as t (kind text, name text, definition text, made boolean)
    where kind = 'sequence' and not made
      and exists (select from pg_attribute where (attrelid, attname) = (fresh, name) and not atthasdef)
  loop
    execute step;
  end loop;

  call @runtime@.park(old, target);
  return traits;
end $routine$;
