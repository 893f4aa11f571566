about: A snapshot compares a citext key as citext does, so a change of letter case opens no second current row.
files:
  snapshots/hist.sql: |
    {% snapshot hist %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='at') }}
    select * from raw
    {% endsnapshot %}
steps:
  - sql: |
      create extension citext;
      create table raw as select 'A'::citext as id, timestamp '2024-01-01' as at
  - run:
  - sql: update raw set id = 'a', at = '2024-01-02'
  - run:
  - query: select count(*) from hist where dbt_valid_to is null
    rows: ["1"]
