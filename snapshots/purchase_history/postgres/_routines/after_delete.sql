-- delsert snapshot 1
-- node: "routine.delsert.after_delete"
-- generator: 2

-- Fails, and so undoes the delete, if a foreign key made it change rows beside the ones that it was meant for.
create or replace procedure @runtime@.after_delete(target text, before jsonb, deleted bigint)
language plpgsql as $routine$
declare
  harmed text;
begin
  select string_agg(key, ', ') into harmed from jsonb_each(@runtime@.cascade_counts(target))
  where value::bigint > (before -> key)::bigint + case key when target then deleted else 0 end
     or not current_setting('track_counts')::boolean;
  if harmed is not null then
    raise exception '%: deleting rows to replace them would cascade into %', target, harmed
      using hint = 'Use incremental_strategy: merge, which updates rows in place, or change the foreign key.';
  end if;
end $routine$;
