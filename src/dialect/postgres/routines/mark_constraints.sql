
-- Marks a table's constraints as its contract's, by a comment. It leaves out the others, which were there before.
create or replace procedure @runtime@.mark_constraints(target text, others oid[]) language plpgsql as $routine$
declare
  step text;
begin
  for step in select format('comment on constraint %I on %s is %L', conname, target, 'delsert: contract')
              from pg_constraint where conrelid = target::regclass and oid <> all (others) and contype <> 'n'
  loop
    execute step;
  end loop;
end $routine$;
