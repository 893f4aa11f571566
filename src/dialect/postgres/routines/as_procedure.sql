
-- Makes a hook's CALL or DO the procedure pg_temp.delsert_hook, since what EXECUTE runs cannot commit. Returns false
-- if it cannot: PL/pgSQL would want a variable for each output argument of the procedure named `called`.
-- https://www.postgresql.org/docs/current/plpgsql-transactions.html
create or replace function @runtime@.as_procedure(statement text, called text) returns boolean
language plpgsql as $routine$
begin
  if exists (select from pg_proc where proname = called and prokind = 'p' and proargmodes && '{o,b}')
     or not has_database_privilege(current_database(), 'temp')
     or current_setting('transaction_read_only')::boolean
  then
    return false;
  end if;

  execute format('create or replace procedure pg_temp.delsert_hook() language plpgsql as %L',
                 'begin ' || statement || '; end');
  return true;
end $routine$;
