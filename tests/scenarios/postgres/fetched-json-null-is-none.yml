about: As in dbt, JSON's null is none, and an empty array is the text `[]`, which is true.
files:
  macros/judged.sql: |
    {% macro judged(expression) %}
      {% set v = run_query('select ' ~ expression).columns[0][0] if execute %}
      select '{{ v is none }} {{ v is string }} {{ true if v else false }}' as verdict
    {% endmacro %}
  models/nothing.sql: |
    {{ judged("'null'::jsonb") }}
  models/word.sql: |
    {{ judged("'null'::text") }}
  models/no_items.sql: |
    {{ judged("'{}'::int[]") }}
steps:
  - run:
  - query: select a.verdict, b.verdict, c.verdict from nothing as a, word as b, no_items as c
    rows: ["True False False|False True True|False True True"]
