
-- The locks are named after the rollback, when the tables have their own names again and the new ones are gone.
select coalesce(jsonb_agg(jsonb_build_object('relation', relation, 'mode', mode)), '[]') as locks
from pg_locks where pid = pg_backend_pid() and locktype = 'relation' and mode <> 'AccessShareLock'
\gset delsert_
:delsert_undo_all
\set AUTOCOMMIT on
select coalesce('It held these locks until now:' || string_agg(format(E'\n  %s: %s', name, effect), '' order by name),
                'It locked no stored table or view, except to read it.') as locks
from (select format('%I.%I', nspname, relname) as name,
             case when bool_or(mode = 'AccessExclusiveLock') then 'others could neither read nor write'
                  when bool_or(mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock'))
                    then 'others could read, but not write'
                  else 'others could read, and write the rows that it had not changed' end as effect
      from jsonb_to_recordset(:'delsert_locks') as held (relation oid, mode text)
      join pg_class c on c.oid = relation join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^pg_' group by 1) as locked
\gset delsert_
\warn :delsert_locks
\endif
