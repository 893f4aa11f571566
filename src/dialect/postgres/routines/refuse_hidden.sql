
-- Fails if row security may hide stored rows from a load, which would then store their keys a second time.
-- `commands` are those that the load needs, in the letters of pg_policy: r for SELECT, w for UPDATE, d for DELETE.
-- https://www.postgresql.org/docs/current/sql-createpolicy.html
create or replace procedure @runtime@.refuse_hidden(
  target text, commands text, even_if_empty boolean = false)
language plpgsql as $routine$
declare
  command "char";
  is_open boolean;
begin
  if not even_if_empty and not exists (select from pg_temp.delsert_batch) then
    return;
  end if;

  foreach command in array string_to_array(commands, null) loop
    select bool_or(polpermissive and test = 'true') and not bool_or(not polpermissive and test <> 'true') into is_open
    from pg_policy, pg_get_expr(polqual, polrelid) as test
    where polrelid = target::regclass and polcmd in (command, '*') and polqual is not null
      and exists (select from unnest(polroles) as role where role = 0 or pg_has_role(role, 'usage'));

    if is_open is not true then
      raise exception '%: row security may hide stored rows from the % of %, and their keys would be doubled', target,
        case command when 'r' then 'select' when 'w' then 'update' else 'delete' end, current_user
        using hint = 'Load as a role that row security does not bind, or give this one a policy with USING (true). '
                     'If it may update rows but not delete them, use incremental_strategy: merge.';
    end if;
  end loop;
end $routine$;
