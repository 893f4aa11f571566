-- Each batch that is left gets a transaction of its own, with the first one's settings and counts. As in dbt, one that
-- fails does not stop the next. The transactions are chained, so a pooler cannot come between them.
savepoint delsert_batch;
select format($next$rollback to delsert_batch;
         do $$ begin perform set_config('delsert.counts',
           array[current_setting('delsert.deleted'), current_setting('delsert.inserted')]::text, false); end $$;
         commit and chain;
         do $$ begin perform set_config('delsert.deleted', counts[1], true),
                             set_config('delsert.inserted', counts[2], true)
                     from cast(current_setting('delsert.counts') as text[]) as counts; end $$;
         do %L; set local delsert.later_batch = %L; savepoint delsert_batch$next$, settings, batch),
       current_setting('delsert.statement') || '; savepoint delsert_batch'
from unnest(current_setting('delsert.unloaded_batches')::text[]) with ordinality as unloaded (batch, place), (
  select format('begin %s end', string_agg(
           format('perform set_config(%L, %L, true);', name, current_setting(name, true)), ' ')) as settings
  from (select name from pg_settings where source = 'session'
          and name not in ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')
        union all values ('delsert.run'), ('delsert.runner'), ('delsert.warning'), ('delsert.handed'), ('role')
       ) as names) as carried
order by place
:delsert_try
\gexec \set ON_ERROR_STOP on
rollback to delsert_batch :delsert_try
:delsert_send
-- Keep what has loaded, and then fail for the rest. Newer versions of psql forget the message of an error in \gexec.
select case when count(*) = 0 then '' else format(E'commit and chain\\; do %L', format('begin raise %L, %L; end',
         'partial success: %', concat_ws(': ', string_agg('batch ' || replace(batch, ' 00:00:00', ''), ', ')
                                               || ' failed', nullif(:'LAST_ERROR_MESSAGE', '')))) end as verdict,
       case when count(*) = 0 then :'delsert_deleted' else current_setting('delsert.deleted') end as deleted,
       case when count(*) = 0 then :'delsert_inserted' else current_setting('delsert.inserted') end as inserted
from unnest(current_setting('delsert.unloaded_batches')::text[]) as batch \gset delsert_
:delsert_verdict :delsert_try
:delsert_send
