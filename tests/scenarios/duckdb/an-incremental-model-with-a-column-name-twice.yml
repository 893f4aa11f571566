about: The second column of one name gets a number, and each later run fills both from their own values.
files:
  models/known.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select id, id + step as n, id * step as n from raw
  models/starred.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select id + step as n, * from (select *, id * step as n from raw) as r
  models/appended.sql: |
    {{ config(materialized='incremental', incremental_strategy='append') }}
    select id, id + step as n, id * step as n from raw
    {% if is_incremental() %} where id > 2 {% endif %}
  models/merged.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
    select id, id + step as n, id * step as n from raw
steps:
  - sql: create table raw as select 2 as id, 10 as step
  - run:
  - sql: update raw set step = 100; insert into raw values (3, 100)
  - run:
  - query: select id, n, n_1 from known
    rows: ["2|102|200", "3|103|300"]
  - query: select id, n, n_1 from starred
    rows: ["2|102|200", "3|103|300"]
  - query: select id, n, n_1 from appended
    rows: ["2|12|20", "3|103|300"]
  - query: select id, n, n_1 from merged
    rows: ["2|102|200", "3|103|300"]
