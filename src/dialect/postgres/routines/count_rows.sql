
-- Adds to the node's counts, which last until its transaction ends.
create or replace procedure @runtime@.count_rows(inserted bigint = null, deleted bigint = null)
language plpgsql as $routine$
declare
  inserted_before constant bigint := nullif(current_setting('delsert.inserted', true), '');
  deleted_before constant bigint := nullif(current_setting('delsert.deleted', true), '');
begin
  if inserted is not null then
    perform set_config('delsert.inserted', (coalesce(inserted_before, 0) + inserted)::text, true);
  end if;
  if deleted is not null then
    perform set_config('delsert.deleted', (coalesce(deleted_before, 0) + deleted)::text, true);
  end if;
end $routine$;
