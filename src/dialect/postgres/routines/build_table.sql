
-- The whole build of a table that has no hooks, grants, indexes or contract. Readers see the old one until the swap.
create or replace procedure @runtime@.build_table(
  target text, query text, rebuilt_next text[] = '{}', joined_next boolean = false)
language plpgsql as $routine$
declare
  fresh constant text := @runtime@.side_relation(target);
  kept jsonb;
begin
  execute format('create table %s as (%s)', fresh, query);
  kept := @runtime@.swap(target, fresh, rebuilt_next, joined_next => joined_next);
  call @runtime@.carry_over(target, kept);
end $routine$;
