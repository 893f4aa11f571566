about: >-
  Aliases by position follow their columns, or the run fails, and constants do not depend on the session's settings.
files:
  models/t.sql: "{{ config(materialized='table') }} select 1 as id, 100 as debit, 7 as credit"
  models/i.sql: |
    {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
    select 1 as gone, 100 as debit, 7 as credit
steps:
  - run:
  - sql: |
      create view aliased as select "B b", 0.1234567890123456::float8 = '0.1234567890123456'::float8 as same
        from t as x (a, "B b");
      create view on_i as select b from i as x (a, b) limit 1;
      create view joined as select q from (t cross join (select 1 as one) as s) as j (p, q);
      alter table t add constraint since check (timestamptz '2024-01-01 00:00+05:30' = to_timestamp(1704047400));
      do $$ begin execute format($f$alter database %1$I set extra_float_digits = -3;
        alter database %1$I set datestyle = 'SQL, DMY'; alter database %1$I set timezone = 'Asia/Kolkata'$f$,
        current_database()); end $$
  - write:
      models/t.sql: "{{ config(materialized='table') }} select 0 as more, 7 as credit, 1 as id, 100 as debit"
      models/i.sql: |
        {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
        select 100::bigint as debit, 7 as credit, 3 as added
  - run: -s t
    fails: [joined, position]
  - sql: drop view joined
  - run:
  - query: select * from aliased, on_i
    rows: ["100|t|100"]
