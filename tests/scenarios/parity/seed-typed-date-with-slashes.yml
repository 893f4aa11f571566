about: A seed's column that column_types calls a date loads from 03/25/2024 on DuckDB, as it does with dbt and on PostgreSQL.
not_on: {sqlite: It has no type for dates., mysql: It reads only ISO dates under dbt too.}
files:
  seeds/holidays.csv: |
    name,day
    spring,03/25/2024
  seeds/schema.yml: |
    seeds:
      - name: holidays
        config: {column_types: {day: date}}
steps:
  - run:
  - query: select name, day from holidays
    rows: ["spring|2024-03-25"]
