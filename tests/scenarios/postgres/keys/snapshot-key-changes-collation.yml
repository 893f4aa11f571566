about: A snapshot matches keys in the stored column's collation, whichever the source has by now.
needs_postgres: {icu: true}
files:
  snapshots/hist.sql: |
    {% snapshot hist %}
    {{ config(unique_key='id', strategy='check', check_cols=['v']) }}
    select * from raw
    {% endsnapshot %}
steps:
  - sql: create table raw as select 'a'::text collate "C" as id, 1 as v
  - run:
  - sql: |
      create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
      alter table raw alter id type text collate loose; update raw set id = 'A', v = 2
  - run:
  - query: select id, v from hist where dbt_valid_to is null
    rows: ["a|1", "A|2"]
