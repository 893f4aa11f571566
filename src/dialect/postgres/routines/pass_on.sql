
-- Gives again what `giver` had passed on, if it still may. Where this role cannot act as that one, the owner grants it,
-- and the record names the giver, so that the grant ends with the first rebuild after the giver's own has.
create or replace procedure @runtime@.pass_on(
  target text, giver oid, privilege text, col text, what text, id text)
language plpgsql as $routine$
declare
  own_role constant text := current_setting('role');
  option constant text := privilege || ' with grant option';
begin
  if not exists (select from pg_roles where oid = giver) then
    return;
  end if;
  if col is null and not has_table_privilege(giver, target, option) then
    return;
  end if;
  if col is not null and not has_column_privilege(giver, target, col, option) then
    return;
  end if;

  begin
    perform set_config('role', pg_get_userbyid(giver), true);
    execute 'grant ' || what;
    perform set_config('role', own_role, true);
  exception when insufficient_privilege then
    if exists (select from @runtime@.traits(target::regclass) where key = 'grant ' || id) then
      return;
    end if;
    execute 'grant ' || what;
    call @runtime@.write_record(target::regclass,
      coalesce(@runtime@.read_record(target::regclass), '{}')
        || jsonb_build_object('passed grant ' || id, giver));
  end;
end $routine$;
