
-- Gives a table one constraint of its contract, unless it has the same one under any name.
-- An empty copy of the table shows how the server spells the rule. A temporary one could have no foreign key.
create or replace procedure @runtime@.add_constraint(target text, name text, rule text) language plpgsql as $routine$
declare
  trial constant text := @runtime@.side_relation(target);
  others constant oid[] := array(select oid from pg_constraint where conrelid = target::regclass);
  is_there boolean;
begin
  execute format('create table %s (like %s)', trial, target);
  call @runtime@.run_locking(format('alter table %s add %s', trial, rule));
  is_there := not exists (
    select pg_get_constraintdef(oid) from pg_constraint where conrelid = trial::regclass and contype <> 'n'
    except select replace(pg_get_constraintdef(oid), ' NOT VALID', '') from pg_constraint where oid = any (others));
  call @runtime@.run_locking(format('drop table %s', trial));
  if is_there then
    return;
  end if;

  call @runtime@.run_locking(format('alter table %s add %s %s', target, 'constraint ' || quote_ident(name), rule));
  call @runtime@.mark_constraints(target, others);
end $routine$;
