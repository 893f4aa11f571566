
-- The session's settings and temporary objects. Custom settings are not listed anywhere, so they have to be named.
-- https://www.postgresql.org/docs/current/runtime-config-custom.html
create or replace function @runtime@.session_state(custom text[])
returns jsonb language plpgsql as $routine$
begin
  return jsonb_build_object(
    'settings', (select jsonb_object_agg(name, current_setting(name, true)) from (
                   select name from pg_settings where context in ('user', 'superuser')
                     and name not in ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')
                   union select unnest(custom || 'role'::text)) as names),
    'custom', custom,
    'objects', (select coalesce(jsonb_agg(jsonb_build_object('type', type, 'identity', identity)
                                          order by objid desc), '[]')
                from pg_depend, pg_identify_object(classid, objid, 0)
                where (refclassid, refobjid) = ('pg_namespace'::regclass, pg_my_temp_schema())));
end $routine$;
