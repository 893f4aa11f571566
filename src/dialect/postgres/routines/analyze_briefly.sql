
-- Gives a new table statistics for the joins that read it next. A sample of 3,000 rows plans them as well as the usual
-- 30,000, and autovacuum still takes its own later. A small table is joined quickly by any plan.
-- https://www.postgresql.org/docs/current/sql-analyze.html
create or replace procedure @runtime@.analyze_briefly(relation regclass) language plpgsql as $routine$
declare
  usual constant text := current_setting('default_statistics_target');
begin
  if pg_relation_size(relation) >= 64 * 1024 then
    perform set_config('default_statistics_target', least(usual::int, 10)::text, true);
    execute format('analyze %s', relation);
    perform set_config('default_statistics_target', usual, true);
  end if;
end $routine$;
