about: A loop over a query with MySQL's LIMIT offset, count sees every row of it, also when the offset is 1.
files:
  models/picked.sql: |
    {{ config(materialized='table') }}
    {% set found = run_query('select code from shades order by code limit 1, 3') %}
    select code from shades
    where code in (0 {% if execute %}{% for row in found %}, {{ row[0] }}{% endfor %}{% endif %})
steps:
  - sql: create table shades (code int); insert into shades values (1), (2), (3), (4), (5)
  - probe: delsert-catalog.json
  - run:
  - query: select code from picked
    rows: ["2", "3", "4"]
