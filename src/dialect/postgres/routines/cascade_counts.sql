
-- For each table that a delete from the target can cascade into, how many rows this transaction has deleted or updated
-- there. These are the counters of pg_stat_xact_all_tables. They need no right on that table, and no row security hides
-- a row from them.
-- https://www.postgresql.org/docs/current/monitoring-stats.html#MONITORING-STATS-VIEWS
create or replace function @runtime@.cascade_counts(target text) returns jsonb language plpgsql as $routine$
begin
  return (
    with recursive family (id) as (
      select target::regclass::oid
      union select inhrelid from pg_inherits join family on inhparent = id
    ), referencing (id) as (
      select conrelid from pg_constraint where confrelid in (table family) and confdeltype in ('c', 'n', 'd')
    ), counted (name, id) as (
      -- Where the target refers to itself, its partitions count as one table.
      select id::regclass::text, id from (table referencing except table family) as others
      union all select target, id from family where exists (table referencing intersect table family)
    )
    select jsonb_object_agg(name, changed) from (
      select name, sum(pg_stat_get_xact_tuples_deleted(id) + pg_stat_get_xact_tuples_updated(id)) as changed
      from counted group by name) as totals);
end $routine$;
