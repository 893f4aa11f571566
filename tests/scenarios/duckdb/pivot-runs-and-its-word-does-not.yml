about: A real PIVOT builds and loads, and the word in a string or a name does not make a run read the other branch.
files:
  models/wide.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    pivot (from raw {% if is_incremental() %} where id > 0 {% endif %}) on kind using sum(n)
  models/worded.sql: |
    {{ config(materialized='incremental') }}
    select 'pivot on with asked' as "pivot" from {% if is_incremental() %} fresh {% else %} archive {% endif %}
steps:
  - sql: create table raw as select 1 as id, 'a' as kind, 2 as n; create table archive as select 1
  - run:
  - sql: alter table archive rename to fresh; update raw set n = 3
  - run:
  - query: select *, (select count(*) from worded) from wide
    rows: [1|3|2]
