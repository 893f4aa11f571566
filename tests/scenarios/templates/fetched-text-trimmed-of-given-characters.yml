about: The trim filter with an argument removes those characters from a fetched text.
files:
  models/m.sql: |
    {% set v = run_query("select '/a/' as t")[0][0] if execute else 1 %}
    select '{{ v | trim('/') }}' as t
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select t from m
    rows: ["a"]
