about: A fetched text loses the spaces that Python strips, such as a no-break space, and nothing else.
not_on: {sqlite: Its scripts cannot fetch a value.}
files:
  models/trimmed.sql: |
    {{ config(materialized='table') }}
    {% set v = run_query("select max('\u00a0\f à b\u2003\u3000') as v").columns[0][0] if execute %}
    select '[{{ v | trim }}]' as word, '{{ "same" if v | trim == "à b" else "other" }}' as verdict
steps:
  - run:
  - query: select word, verdict from trimmed
    rows: ["[à b]|same"]
