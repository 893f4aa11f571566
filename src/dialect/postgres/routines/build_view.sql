
-- The whole build of a view that has no hooks or grants.
create or replace procedure @runtime@.build_view(target text, query text, rebuilt_next text[] = '{}')
language plpgsql as $routine$
declare
  kept jsonb;
begin
  kept := @runtime@.replace_view(target, query, rebuilt_next);
  call @runtime@.carry_over(target, kept);
end $routine$;
