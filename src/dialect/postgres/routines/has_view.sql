
-- Whether the view `target` is already what this query would make it. The same text would prove nothing, so the query
-- is made a view beside it, for a moment. No reader waits for that, or is waited for.
create or replace function @runtime@.has_view(target text, query text) returns boolean
language plpgsql as $routine$
declare
  fresh constant text := @runtime@.side_relation(target);
  wanted text[];
begin
  begin
    call @runtime@.run_locking(format('create view %s as (%s)', fresh, query));
    wanted := @runtime@.view_meaning(fresh::regclass);
    raise sqlstate 'DS000';
  exception when sqlstate 'DS000' then  -- undoing it costs less than dropping it
  end;

  -- This shares a lock on what the view reads, so that no other run's swap redefines it before the commit.
  return wanted = @runtime@.view_meaning(target::regclass);
exception when internal_error or undefined_table then  -- such a swap came first
  return false;
end $routine$;
