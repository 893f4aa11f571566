about: The probe found no table, so a later run's query has no answer. Once the table is there, that catalog changes nothing.
not_on: {sqlite: Its probe stops at a missing table.}
files:
  models/readings.sql: |
    {{ config(materialized='incremental') }}
    select id from raw_readings
    {% if is_incremental() %}
      where 1 = 1 {% for row in run_query('select id from ' ~ this) %} and id <> {{ row[0] }} {% endfor %}
    {% endif %}
steps:
  - sql: create table raw_readings as select 1 as id
  - probe: delsert-catalog.json
  - run:
  - run:
    fails: [probe again]
  - query: select id from readings
    rows: ["1"]
