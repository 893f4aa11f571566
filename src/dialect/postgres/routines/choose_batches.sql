
-- The starts of the periods that a microbatch script loads in this transaction. That is all of them, unless the table
-- is stored and the run may commit. Then it is the first, and the run sends the script again for each of the others.
create or replace function @runtime@.choose_batches(target text, stored boolean, starts timestamp[])
returns timestamp[] language plpgsql as $routine$
declare
  later_batch constant timestamp := nullif(current_setting('delsert.later_batch', true), '');
  unloaded timestamp[] := '{}';
begin
  if later_batch is not null then
    if not stored then
      raise exception '% was dropped while its batches were loading', target;
    end if;
    starts := array[later_batch];
    unloaded := array_remove(current_setting('delsert.unloaded_batches')::timestamp[], later_batch);
  elsif nullif(current_setting('delsert.may_commit', true), '')::boolean is not true then
    return starts;
  elsif stored then
    unloaded := starts[2:];
    starts := starts[:1];
    perform set_config('delsert.statement', current_setting('delsert.statement') || current_query(), true);
  end if;

  -- A batch that fails undoes this, and so stays on the list.
  perform set_config('delsert.unloaded_batches', unloaded::text, false);
  return starts;
end $routine$;
