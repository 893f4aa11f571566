about: >
  An incremental model loops over a query on `this`, inside `is_incremental()`. While the table does not exist that branch
  cannot run, so a probe that finds no table must be enough for the first build. "Build what it reads" is no help here.
not_on: {sqlite: Its probe stops at a missing table.}
files:
  models/readings.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select id, meter from raw_readings
    {% if is_incremental() %}
      where true
      {% for row in run_query('select meter, max(id) from ' ~ this ~ ' group by 1 order by 1') %}
        and not (meter = '{{ row[0] }}' and id <= {{ row[1] }})
      {% endfor %}
    {% endif %}
steps:
  - sql: create table raw_readings (id integer, meter varchar(9)); insert into raw_readings values (1, 'gas')
  - probe: delsert-catalog.json
  - run:
  - sql: insert into raw_readings values (2, 'water')
  - probe: delsert-catalog.json
  - run:
  - query: select id, meter from readings
    rows: [1|gas, 2|water]
