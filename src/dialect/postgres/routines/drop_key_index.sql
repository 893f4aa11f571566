
-- Drops the index of an earlier key, if this role may.
create or replace procedure @runtime@.drop_key_index(stale regclass) language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
begin
  if pg_has_role((select relowner from pg_class where oid = stale), 'usage') then
    -- Readers would queue behind a drop that waits, so it is left to the next run if the table is in use.
    set local lock_timeout = '200ms';
    execute format('drop index %s', stale);
    perform set_config('lock_timeout', patience, true);
  end if;
exception when lock_not_available then  -- in use
end $routine$;
