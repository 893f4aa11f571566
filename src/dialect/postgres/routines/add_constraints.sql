
-- Adds a contract's constraints, once the old table has given up their names.
create or replace procedure @runtime@.add_constraints(target text, constraints text[])
language plpgsql as $routine$
declare
  step text;
  others oid[];
begin
  for step in select format('alter table %s drop constraint %I', target, conname) from pg_constraint
              where conrelid = target::regclass and obj_description(oid, 'pg_constraint') = 'delsert: contract'
  loop
    execute step;
  end loop;

  others := array(select oid from pg_constraint where conrelid = target::regclass);
  call @runtime@.run_and_record(
    target, format('alter table %s add %s', target, array_to_string(constraints, ', add ')));
  call @runtime@.mark_constraints(target, others);
end $routine$;
