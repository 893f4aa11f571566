about: The aggregates, casts and spines among dbt's cross-database macros give the same values on every engine.
trino: true
files:
  models/texts.sql: |
    select
      {{ dbt.split_part('s', "'-'", 2) }} as second_part,
      {{ dbt.split_part('s', "'-'", -1) }} as last_part,
      {{ dbt.cast_bool_to_text('n > 1') }} as truth,
      {{ dbt.safe_cast("'12'", dbt.type_int()) }} as twelve,
      {{ dbt.string_literal(dbt.escape_single_quotes("it's")) }} as quoted,
      {{ dbt.datediff('d', dbt.dateadd('year', 1, 'd'), 'week') }} as weeks
    from raw_rows where n = 2
  models/groups_of.sql: |
    select case when {{ dbt.bool_or('n > 1') }} then 'yes' end as any_large, {{ dbt.any_value('d') }} as d from raw_rows
  models/days.sql: |
    {{ config(materialized='table') }}
    {{ dbt.date_spine('day', dbt.cast("'2024-02-27'", 'date'), dbt.cast("'2024-03-02'", 'date')) }}
steps:
  - sql: create table raw_rows (n int, d date, s varchar(9)); insert into raw_rows values (1, '2024-02-29', 'x'), (2, '2024-02-29', 'a-b-c')
  - run:
  - query: select * from texts
    rows: ["b|c|true|12|it's|52"]
  - query: select * from groups_of
    rows: ["yes|2024-02-29"]
  - query: select count(*) from days
    rows: ["4"]
