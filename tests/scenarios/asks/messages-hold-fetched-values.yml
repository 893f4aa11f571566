about: A message has the value that the run fetched, whatever characters that holds.
not_on:
  duckdb: Its messages are rows, which a check covers.
  sqlite: So are its messages.
  mysql: So are its messages.
files:
  models/latest.sql: |
    {{ config(materialized='table') }}
    {% if execute %}
      {% set name = run_query('select max(name) from raw_names').columns[0].values()[0] %}
      {% do log('found <' ~ name ~ '>', info=true) %}
      {% if name == 'odd' %} {% do exceptions.warn('beware of ' ~ name | upper) %} {% endif %}
    {% endif %}
    select 1 as id
steps:
  - sql: create table raw_names as select 'o''k; $$ x' as name
  - run: --warn-error
    says: ["found <o'k; $$ x>"]
    never_says: [beware of]
  - sql: update raw_names set name = 'odd'
  - run:
    says: ["found <odd>", beware of ODD]
  - run: --warn-error
    fails: [beware of ODD]
  - sql: delete from raw_names
  - run:
    says: ["found <None>"]
