about: >-
  A query's rows reach the template in the order that the database gave them, so the first rule of a seed still wins.
files:
  models/graded.sql: |
    {{ config(materialized='table') }}
    select id, case
      {% if execute %}{% for rule in run_query('select grade, at_least from grade_rules') %}
      when score >= {{ rule[1] }} then '{{ rule[0] }}'
      {% endfor %}{% endif %}
      end as grade
    from scores
steps:
  - sql: |
      create table grade_rules (grade text, at_least int);
      insert into grade_rules values ('gold', 90), ('silver', 50), ('bronze', 0), ('Zinc', -1), ('étain', -2);
      create table scores as select 1 as id, 95 as score
  - probe: delsert-catalog.json
  - run:
  - query: select grade from graded
    rows: [gold]
