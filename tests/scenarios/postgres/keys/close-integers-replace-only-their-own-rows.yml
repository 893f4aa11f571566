about: >-
  Integer keys that lie close together are found by their range. Rows in its gaps stay, both of its ends are replaced,
  and so is a NULL key. The widest range that a bigint has is no error.
files:
  models/events.sql: >-
    {{ config(materialized='incremental', unique_key='id', meta={'delsert': {'null_keys': 'match'}}) }}
    select * from raw
steps:
  - sql: |
      create table events as
      select nullif(n, 0)::bigint as id, md5(n::text) as digest, 0 as version from generate_series(-40000, 40000) as n;
      create table raw as select id, digest, 1 as version from events
      where id between -500 and 500 and id % 10 <> 5 or id is null
  - run:
  - query: select count(*), sum(version), min(id) filter (where version = 1), max(id) filter (where version = 1) from events
    rows: ["80001|951|-500|500"]
  # The server counts a scan a moment after it.
  - sql: |
      do $$ begin
        for attempt in 1..200 loop
          exit when (select count(*) >= 1 from pg_stat_user_indexes where indexrelname ~ '^delsert_key_' and idx_scan > 0);
          perform pg_sleep(0.05), pg_stat_clear_snapshot();
        end loop;
      end $$
  # One scan of the index, where a probe for each key would be 950.
  - query: select idx_scan between 1 and 9 from pg_stat_user_indexes where relname = 'events'
    rows: [t]
  - sql: insert into raw values (-9223372036854775808, '', 1), (9223372036854775807, '', 1)
  - run:
  - run:
  - query: select count(*), sum(version) from events
    rows: ["80003|953"]
