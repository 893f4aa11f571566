about: A variable written as a bare YAML date has the fields and methods of a date.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    vars: {start: 2024-01-05}
  models/m.sql: |
    select '{{ var('start').year }}' as y, '{{ var('start') + modules.datetime.timedelta(days=1) }}' as next
steps:
  - run:
  - query: select * from m
    rows: ["2024|2024-01-06"]
