
-- Runs a hook that sets temp_buffers. A session keeps the size with which it first used a temporary table. That changes
-- no result, so the node goes on.
-- https://www.postgresql.org/docs/current/runtime-config-resource.html#GUC-TEMP-BUFFERS
create or replace procedure @runtime@.set_temp_buffers(statement text) language plpgsql as $routine$
declare
  detail text;
begin
  execute statement;
exception when invalid_parameter_value then
  get stacked diagnostics detail = pg_exception_detail;
  if strpos(detail, 'temp_buffers') = 0 then
    raise;
  end if;
  raise warning 'temp_buffers keeps its size, since this session has used a temporary table'
    using hint = 'make gives each node a session of its own.';
end $routine$;
