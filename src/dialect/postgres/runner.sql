-- Commands that stand around each node below. They let psql outlive a node's error, so that it can report it.
-- Each column of this query becomes a variable: `start` becomes delsert_start. psql runs a variable's text wherever a
-- colon and its name stand. https://www.postgresql.org/docs/current/app-psql.html#APP-PSQL-INTERPOLATION
select
-- Runs the node, unless a failure holds it back.
$$select :'delsert_held' !~ 'TRUE' as ok, :'delsert_held' ~ 'TRUE' as is_skipped,
         extract(epoch from clock_timestamp()) as started, '' as deleted, '' as inserted, '' as warning, '' as error
  \gset delsert_
  \set delsert_undo :delsert_undo_between \\ :delsert_mark$$ as start,

-- A script counts its rows in settings that end with the transaction.
$$:delsert_open
  set local delsert.runner = on\; set local delsert.warning = :'delsert_warning'\;
  set local delsert.deleted = :'delsert_deleted'\; set local delsert.inserted = :'delsert_inserted';
  \set delsert_undo :delsert_undo_inside \\$$ as begin,

-- psql reads ON_ERROR_STOP once for each line. So only the line after `try` may fail, and a cut
-- anywhere else is an error.
$$\set ON_ERROR_STOP off \\$$ as try,
$$; :delsert_check$$ as send,

-- After an error, the rest of the node is in a branch that is not taken.
$$\set ON_ERROR_STOP on
  \if :ERROR
    \set delsert_ok off \set delsert_error :LAST_ERROR_MESSAGE \\ :delsert_undo
  \endif
  \endif \if :delsert_ok \\$$ as check,

$$select current_setting('delsert.deleted') as deleted, current_setting('delsert.inserted') as inserted,
         current_setting('delsert.warning') as warning \gset delsert_new_
  \if :ERROR \else \set delsert_undo :delsert_undo_between \\ :delsert_close \endif
  \\ :delsert_check
  \set delsert_deleted :delsert_new_deleted \set delsert_inserted :delsert_new_inserted
  \set delsert_warning :delsert_new_warning \\$$ as commit,

-- Sends a screen, which only reads. An error proves nothing, and only a cancel is its test's error too.
$$; \set ON_ERROR_STOP on
  \if :ERROR
    \set delsert_code :SQLSTATE \set delsert_error :LAST_ERROR_MESSAGE \\ :delsert_undo
    select :'delsert_code' <> '57014' as ok,
           case :'delsert_code' when '57014' then :'delsert_error' else '' end as error \gset delsert_
  \else \\
    select coalesce(nullif(current_setting('delsert.passed', true), ''), '{}') as passed \gset delsert_
    \\ :delsert_undo
  \endif
  \set delsert_undo :delsert_undo_between \\$$ as screen,

-- Prints the node's line, and records it. A test that failed before its model's commit is named in that model's error.
-- Read it from the inside: `said` has the node's message, `read` the failures that a test's message counts, and `node`
-- the status. Without OFFSET, the planner would compute an inner column anew for each use of it.
$$:delsert_unmark
  select status, failures, message, case when is_test then :'delsert_verdicts' else message end as verdicts,
         rpad(status, 8) || :'delsert_name' || case when status = 'skipped' then '' else ' ... ' || concat_ws(', ',
           inserted || case inserted when '1' then ' row' else ' rows' end || coalesce(' inserted, ' || deleted, ''),
           nullif(nullif(failures, ''), '0') || case failures when '1' then ' failure' else ' failures' end,
           round(extract(epoch from clock_timestamp())::numeric - :delsert_started, 2) || ' s') end as line,
         :delsert_succeeded + (status in ('success', 'pass'))::int as succeeded,
         :delsert_failed + (status in ('error', 'fail', 'partial success'))::int as failed,
         :delsert_skipped + (status = 'skipped')::int as skipped,
         :delsert_warned + (status = 'warn')::int as warned
  from (select *, case when :'delsert_is_skipped' and counted is null then 'skipped'
                       when starts_with(:'delsert_error', 'partial success: ') then 'partial success'
                       when not :'delsert_ok' then case when counted is null then 'error' else 'fail' end
                       when not is_test then 'success'
                       when counted is null then 'pass' else 'warn' end as status,
               coalesce(substring(counted from '^(-?[0-9]{1,18})(?:[.]0*)?$'),
                        case when is_test and :'delsert_ok' and counted is null then '0' else '' end) as failures
        from (select *, case when message ~ '^unit test .* failed: ' and is_test then '1'
                             when is_test and starts_with(message, lead)
                               then substring(substr(message, length(lead) + 1) from E'^([^, \\n]+)(?:\\n|$)')
                        end as counted
              from (select :'delsert_id' ~ '^(unit_)?test[.]' as is_test,
                           'test ' || :'delsert_name' || ': failures = ' as lead,
                           coalesce(nullif(:'delsert_error', ''), nullif(:'delsert_warning', ''), substring(
                             substr(:'delsert_verdicts', 1 + nullif(strpos(:'delsert_verdicts',
                               chr(10) || 'test ' || :'delsert_name' || ': failures = '), 0))
                             from E'^[^\\n]*(?:\\n  [^\\n]*)*'), '') as message,
                           nullif(:'delsert_inserted', '') as inserted,
                           nullif(nullif(:'delsert_deleted', ''), '0') || ' deleted' as deleted
             offset 0) as said offset 0) as read offset 0) as node
  \gset delsert_
  \warn :delsert_line
  \if :delsert_ok \unset delsert_withheld_:delsert_at
  \else \set delsert_withheld_:delsert_at on \set delsert_held TRUE
  \endif
  \if :delsert_records \\ :delsert_record \endif \\$$ as report,

$$select format('%s succeeded, %s failed, %s skipped', :delsert_succeeded, :delsert_failed, :delsert_skipped)
         || coalesce(', ' || nullif(:delsert_warned, 0) || ' warned', '') || :'delsert_ending' as summary,
         :delsert_failed > 0 as has_failed
  \gset delsert_
  \if :delsert_has_failed \\ :delsert_fail \else \warn :delsert_summary \endif \\$$ as summarize,

-- Only an error gives psql an exit status.
$$select format('do %L;', format('begin raise using message = %L; end', :'delsert_summary')) \gexec \\$$ as fail,

-- Inside the caller's transaction, a savepoint takes the place of each of the run's own.
case when alone then '' else 'savepoint delsert;' end as mark,
case when alone then '' else 'release delsert;' end as unmark,
replace(:'delsert_begin', ';', $$\;$$) as open,
case when alone then 'commit;' else :'delsert_settle' || $$release delsert\; savepoint delsert;$$ end as close,
case when alone then 'rollback;' else 'rollback to delsert;' end as undo_inside,
case when alone then '' else 'rollback to delsert;' end as undo_between,

-- A node's record does not wait for the disk.
case when alone then $$set transaction isolation level read committed\; set local synchronous_commit = off\;$$
     else '' end as aside,

0 as succeeded, 0 as failed, 0 as skipped, 0 as warned, 0 as at, '' as held, '' as verdicts, false as records
from (select :'delsert_alone'::boolean as alone) as session
\gset delsert_
