about: Dates that fit both orders of day and month are refused, until some row shows the order.
dbt: It takes the day to come first.
files:
  seeds/holidays.csv: |
    name,day
    spring,03/04/2024
  seeds/schema.yml: |
    seeds:
      - name: holidays
        config: {column_types: {day: date}}
steps:
  - run:
    fails: ["holidays.csv:2", may be 2024-04-03 or 2024-03-04, YYYY-MM-DD]
  - write:
      seeds/holidays.csv: |
        name,day
        spring,03/04/2024
        winter,12/25/2024
  - run:
  - query: from holidays
    rows: ["spring|2024-03-04", "winter|2024-12-25"]
