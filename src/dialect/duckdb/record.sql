
-- The client stops at an error. So a node's row says `error` from its start, until its end corrects that.
begin;
create schema if not exists @schema@;
create table if not exists @schema@.runs (
  invocation_id text not null, unique_id text not null, name text not null, resource_type text not null,
  status text not null, started_at timestamptz not null, finished_at timestamptz not null,
  deleted bigint, inserted bigint, failures bigint, message text);
delete from @schema@.runs where finished_at < to_timestamp(epoch_us(now()) / 1e6 - @days@ * 86400::bigint);
commit;
set variable delsert_since = now();
create or replace temp macro delsert_outcome() as {
  node: getvariable('delsert_node').id::varchar, status: delsert_status(),
  next: getvariable('delsert_node').next::varchar, started: getvariable('delsert_node').started::timestamptz,
  deleted: getvariable('delsert_deleted')::bigint, inserted: getvariable('delsert_inserted')::bigint,
  failures: getvariable('delsert_verdict').failures::bigint, message: getvariable('delsert_verdict').message::varchar};
prepare delsert_enter as insert into @schema@.runs
  select getvariable('delsert_run')[28:], id, name, split_part(id, '.', 1), status, now(), now(), null, null, null,
    if(status = 'error', @unfinished@, null)
  from (select entry[1] as id, entry[2] as name, entry[3] as status from (select unnest($1::text[][]) as entry));
prepare delsert_record as update @schema@.runs set
  status = if(is_next, 'error', ended.status), started_at = if(is_next, now(), started), finished_at = now(),
  deleted = if(is_next, null, ended.deleted), inserted = if(is_next, null, ended.inserted),
  failures = if(is_next, null, if(ended.status = 'pass', 0, ended.failures)),
  message = if(is_next, @unfinished@, ended.message)
  from (select unnest([node, if(status = 'fail', null, next)]) as id, unnest([false, true]) as is_next, *
    from (select unnest($1::struct(node text, status text, next text, started timestamptz,
      deleted bigint, inserted bigint, failures bigint, message text)))) as ended
  where invocation_id = getvariable('delsert_run')[28:] and unique_id = id
    and started_at >= getvariable('delsert_since');
