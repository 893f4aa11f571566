about: >-
  The index on a text key is used, takes any value, and replaces the one that release 0.1.0 made. Long keys still match.
files:
  models/pages.sql: "{{ config(materialized='incremental', unique_key=['site', 'url']) }} select * from raw"
steps:
  - sql: |
      create table pages as select n % 3 as site, md5(n::text) as url, 0 as visits from generate_series(1, 80000) as n;
      create table raw as select site, url, 1 as visits from pages limit 5;
      do $$ begin
        execute format('create index %I on pages (site, url)',
                       'delsert_key_' || left(md5('"public"."pages""site", "url"'), 16) || '_' || 'pages'::regclass::oid);
      end $$
  - run:
  - sql: insert into pages select 1, string_agg(md5(n::text), ''), 0 from generate_series(1, 200) as n
  - run:
  - sql: insert into raw select site, url, 1 from pages where length(url) > 32
  - run:
  - query: select count(*), sum(visits), (select count(*) from pg_indexes where tablename = 'pages') from pages
    rows: ["80001|6|1"]
  # The server counts a scan a moment after it.
  - sql: |
      do $$ begin
        for attempt in 1..200 loop
          exit when (select count(*) >= 1 from pg_stat_user_indexes where indexrelname ~ '^delsert_key_' and idx_scan > 0);
          perform pg_sleep(0.05), pg_stat_clear_snapshot();
        end loop;
      end $$
  - query: select idx_scan > 0 from pg_stat_user_indexes where relname = 'pages'
    rows: [t]
