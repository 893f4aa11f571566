
-- The client stops at an error. So a node's row says `error` from its start, until its end corrects that.
begin immediate;
create table if not exists main.delsert_runs (
  invocation_id text not null, unique_id text not null, name text not null, resource_type text not null,
  status text not null, started_at text not null, finished_at text not null,
  deleted integer, inserted integer, failures integer, message text);
create index if not exists main.delsert_runs_by_node on delsert_runs (invocation_id, unique_id);
create index if not exists main.delsert_runs_by_time on delsert_runs (finished_at);
delete from main.delsert_runs where finished_at < datetime('now', '-@days@ days');
commit;
drop table if exists temp.delsert_session;
drop view if exists temp.delsert_entry;
create temp table if not exists delsert_resumed (invocation);
create temp table delsert_session as select strftime('%Y-%m-%d %H:%M:%f') as since,
  ifnull((select invocation from delsert_resumed), @id@) as invocation;
create temp view delsert_entry (id, name, status) as select null, null, null;
create temp trigger delsert_enter instead of insert on delsert_entry begin
  insert into delsert_runs
  select invocation, new.id, new.name, substr(new.id, 1, instr(new.id, '.') - 1), new.status,
    strftime('%Y-%m-%d %H:%M:%f'), strftime('%Y-%m-%d %H:%M:%f'), null, null, null,
    iif(new.status = 'error', @unfinished@, null)
  from delsert_session;
end;
create temp trigger delsert_enter_alone after insert on delsert_node when new.is_alone begin
  insert into delsert_entry values (new.id, new.name, 'error');
end;
create temp trigger delsert_record after update of is_over on delsert_node when old.is_over is null begin
  update delsert_runs set (status, started_at, finished_at, deleted, inserted, failures, message) = (
    select status, started, strftime('%Y-%m-%d %H:%M:%f'), deleted, inserted, iif(status = 'pass', 0, failures), message
    from delsert_outcome)
  where invocation_id = (select invocation from delsert_session) and unique_id = new.id
    and started_at >= (select since from delsert_session);
  update delsert_runs
  set status = 'error', message = @unfinished@,
    started_at = strftime('%Y-%m-%d %H:%M:%f'), finished_at = strftime('%Y-%m-%d %H:%M:%f')
  where invocation_id = (select invocation from delsert_session) and unique_id = new.next
    and started_at >= (select since from delsert_session) and (select status from delsert_outcome) <> 'fail';
end;
