
-- Puts `fresh` in place of `target`, keeping the views on it and what others gave it. Nothing is dropped with CASCADE.
-- `rebuilt_next` lists the views that this run builds again, which may read the old relation until then.
-- `indexes_first` is false where hooks or loads may yet change `fresh`, so that others' indexes have to wait for those.
-- `joined_next` says that this run goes on to join it to other relations.
-- Returns what waits for carry_over(): most of the old traits, and the rows of materialized views.
create or replace function @runtime@.swap(
  target text, fresh text, rebuilt_next text[] = '{}', indexes_first boolean = true, joined_next boolean = false)
returns jsonb language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb;
  pins text;
  filled bigint;
begin
  -- However its rows got there, the server has counted them for this transaction.
  select pg_stat_get_xact_tuples_inserted(oid) into filled from pg_class
  where oid = fresh::regclass and relkind <> 'v' and current_setting('track_counts')::boolean;
  call @runtime@.count_rows(filled);

  if joined_next then
    call @runtime@.analyze_briefly(fresh::regclass);
  end if;

  -- A first build has nothing to replace.
  if old is null then
    call @runtime@.rename_into_place(target, fresh);
    return null;
  end if;

  -- The slow work comes while readers can still read. From the lock until the commit, they wait.
  if indexes_first then
    call @runtime@.prebuild_indexes(old, fresh::regclass);
  end if;
  views := @runtime@.lock_views(old, null);

  -- With nothing to keep, the old table just makes way.
  if views is null and @runtime@.is_bare(old, fresh::regclass) then
    call @runtime@.run_locking(format('drop table %s', target));
    call @runtime@.rename_into_place(target, fresh);
    call @runtime@.drop_parked();
    return null;
  end if;

  -- Otherwise the two relations change places.
  pins := @runtime@.pinned_by(old, fresh::regclass);
  if pins is null then
    return @runtime@.exchange(target, fresh, views, rebuilt_next);
  end if;

  -- Something is tied to the old relation itself, so that one stays and gets the new rows.
  if not @runtime@.can_refill(old, fresh::regclass) then
    raise exception 'rebuilding % would break %', target, pins
      using hint = 'Drop that first, or keep the columns as they are.';
  end if;
  return @runtime@.refill(target, fresh) || (
    select coalesce(jsonb_agg(refresh -> 0 order by depth), '[]')
    from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]');
end $routine$;
