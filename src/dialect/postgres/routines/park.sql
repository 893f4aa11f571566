
-- Moves a relation and its indexes out of the way, as delsert_old_<oid>, and notes whose rebuild left it there.
create or replace procedure @runtime@.park(relation oid, target text) language plpgsql as $routine$
declare
  step text;
begin
  for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
              from (select relation union all select indexrelid from pg_index where indrelid = relation) as own (id)
  loop
    execute step;
  end loop;
  execute format('comment on type %s is %L', relation::regclass, 'delsert: left by ' || target);
end $routine$;
