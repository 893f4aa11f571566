about: "`not` over a concatenation sees that the fetched text is empty."
files:
  models/m.sql: |
    {% set v = run_query("select '' as t")[0][0] if execute else 1 %}
    select '{{ 'empty' if not (v ~ '') else 'filled' }}' as t
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select t from m
    rows: [empty]
