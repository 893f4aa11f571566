files:
  models/a.sql: "select 1 as a,\u00a02 as b"
  models/b.sql: "select {{ 1 +\u200b 1 }} as b"
  models/schema.yml: "models:\n  - name: a\n    config:\n      \u00a0materialized: table\n"
