
-- It asks first, since even `if not exists` needs the right to create.
set @sql = if(exists (select 1 from information_schema.schemata where schema_name = '@schema@'),
  'do 0', 'create schema if not exists `@schema@`');
prepare step from @sql; execute step;
set @sql = if(exists (select 1 from information_schema.tables where table_schema = '@schema@' and table_name = 'runs'),
  'do 0', 'create table if not exists `@schema@`.runs (
  invocation_id varchar(255) not null, unique_id text not null, name text not null, resource_type text not null,
  status text not null, started_at datetime(6) not null, finished_at datetime(6) not null,
  deleted bigint, inserted bigint, failures bigint, message mediumtext,
  index (invocation_id(36), unique_id(150)), index (finished_at)
) engine InnoDB collate utf8mb4_bin');
prepare step from @sql; execute step;
set session transaction isolation level read committed;
delete from `@schema@`.runs where finished_at < utc_timestamp(6) - interval @days@ day;

-- The client stops at an error. So a node's row says `error` from its start, until its end corrects that.
set @delsert_since = utc_timestamp(6), @delsert_invocation = substr(@delsert_run, 28),
  @delsert_unfinished = @unfinished@;
prepare delsert_enter from 'insert into `@schema@`.runs
  select @delsert_invocation, id, name, substring_index(id, ''.'', 1), status, utc_timestamp(6), utc_timestamp(6),
    null, null, null, if(status = ''error'', @delsert_unfinished, null)
  from json_table(cast(@delsert_entries as char), ''$[*]'' columns (
    id text charset utf8mb4 path ''$[0]'', name text charset utf8mb4 path ''$[1]'',
    status text path ''$[2]'')) as nodes';
prepare delsert_record from 'update `@schema@`.runs set
  status = if(unique_id = @delsert_id, @delsert_status, ''error''),
  started_at = if(unique_id = @delsert_id, @delsert_started, utc_timestamp(6)), finished_at = utc_timestamp(6),
  deleted = if(unique_id = @delsert_id and @delsert_failure is null, @delsert_deleted, null),
  inserted = if(unique_id = @delsert_id and @delsert_failure is null, @delsert_inserted, null),
  failures = if(unique_id = @delsert_id, @delsert_failures, null),
  message = if(unique_id = @delsert_id, cast(@delsert_message as char), cast(@delsert_unfinished as char))
  where invocation_id = cast(@delsert_invocation as char) and started_at >= @delsert_since
    and unique_id in (cast(@delsert_id as char), cast(if(@delsert_is_over, @delsert_next, @delsert_id) as char))
    and (@delsert_is_over or @delsert_failure is not null)';
