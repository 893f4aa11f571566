-- delsert snapshot 1
-- node: "routine.delsert.close"
-- generator: 2

-- Ends the work on a relation. If an old form of it is parked for the views that wait, others lose their access to it.
create or replace procedure @runtime@.close(target text) language plpgsql as $routine$
begin
  -- A range, so that the catalog's index finds the names delsert_old_<oid>.
  if exists (select from pg_class where relname > 'delsert_old_' and relname < 'delsert_old_a') then
    call @runtime@.seal_parked(target);
  end if;
end $routine$;
