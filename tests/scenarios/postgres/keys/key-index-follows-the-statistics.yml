about: >-
  An md5 gets a btree whether it repeats or not, since a hash index takes quadratic time once it does. A column that rises
  with the table leads a composite index. Each is used, and is kept by the next run.
files:
  models/digests.sql: "{{ config(materialized='incremental', unique_key='digest') }} select * from raw"
  models/repeats.sql: "{{ config(materialized='incremental', unique_key='kind') }} select * from raw where n = 0"
  models/pairs.sql: "{{ config(materialized='incremental', unique_key=['digest', 'n']) }} select * from raw"
steps:
  - sql: |
      create table digests as
      select n, md5(n::text) as digest, md5((n % 9000)::text) as kind, 0 as version from generate_series(1, 60000) as n;
      create table repeats as table digests;
      create table pairs as table digests;
      create table raw as select n, digest, kind, 1 as version from digests where n <= 5
      union all select 0, string_agg(md5(n::text), ''), 'new', 1 from generate_series(1, 2) as n
  - run:
  - sql: create table made as select indexrelid from pg_index
  - run:
  # The server counts a scan a moment after it.
  - sql: |
      do $$ begin
        for attempt in 1..200 loop
          exit when (select count(*) >= 3 from pg_stat_user_indexes where indexrelname ~ '^delsert_key_' and idx_scan > 0);
          perform pg_sleep(0.05), pg_stat_clear_snapshot();
        end loop;
      end $$
  - query: >-
      select relname, substring(pg_get_indexdef(indexrelid) from 'USING ([^)]*\))'), indexrelid in (table made), idx_scan > 0
      from pg_stat_user_indexes where relname in ('digests', 'pairs', 'repeats') order by 1
    rows: ["digests|btree (digest)|t|t", "pairs|btree (n, digest)|t|t", "repeats|btree (kind)|t|t"]
  - sql: insert into raw select -1, string_agg(md5(n::text), ''), 'long', 1 from generate_series(1, 900) as n
  - run:
  - run:
  - query: select count(*), sum(version) from digests union all select count(*), sum(version) from pairs
    rows: ["60002|7", "60002|7"]
