about: "`split_part` is NULL past the last part, and `dateadd` keeps a time's zone, as under dbt-duckdb."
files:
  models/m.sql: |
    select {{ dbt.split_part("'a-b'", "'-'", 3) }} as part,
      typeof({{ dbt.dateadd('day', 1, "timestamptz '2024-01-01 00:00+00'") }}) as kept,
      {{ dbt.dateadd('quarter', 1, "'2024-01-01'") }} as from_text
steps:
  - run:
  - query: from m
    rows: ["NULL|TIMESTAMP WITH TIME ZONE|2024-04-01 00:00:00"]
