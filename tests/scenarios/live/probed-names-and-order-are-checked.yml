about: A script refuses once a probed query has other columns, or gives another order than it asked for.
dbt: Queries the database on every run, so nothing goes stale.
not_on: {sqlite: A probe has to know the columns., mysql: A probe has to know the columns.}
files:
  models/facts.sql: |
    {% set found = run_query('select * from raw_rules order by rank') %}
    select '{% for row in found or [] %}{{ row.label }} {{ row.tags }} {{ row.rank + 1 }};{% endfor %}' as fact
  models/labels.sql: |
    select '{{ run_query('select label from raw_rules order by rank').columns[0] | join if execute }}' as fact
steps:
  - sql: |
      create table raw_rules (label text, rank int, tags text[]);
      insert into raw_rules values ('b', 2, array['x,y', null]), ('a', 1, null);
  - probe: delsert-catalog.json
  - run:
  - query: select fact from facts
    rows: ['a None 2;b ["x,y", null] 3;']
  - sql: drop view facts; alter table raw_rules add column more int
  - {run: , reuse: true, fails: [facts, columns of the query]}
  - sql: update raw_rules set rank = 3 - rank
  - {run: -s labels, fails: [labels, another answer]}
