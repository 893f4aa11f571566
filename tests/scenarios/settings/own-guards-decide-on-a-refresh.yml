about: A project's own `should_full_refresh` and `is_incremental` decide whether rows are kept, and what is read.
files:
  macros/guards.sql: |
    {% macro should_full_refresh() %}{{ return(flags.FULL_REFRESH and var('really', false)) }}{% endmacro %}
    {% macro is_incremental() %}
      {{ return(execute and load_relation(this) is not none and not should_full_refresh()) }}
    {% endmacro %}
  models/ledger.sql: |
    {{ config(materialized='incremental') }}
    select {{ 2 if is_incremental() else 1 }} as id
steps:
  - run:
  - run: --full-refresh
  - query: select id from ledger
    rows: ["1", "2"]
  - run: '--full-refresh --vars "really: true"'
  - query: select id from ledger
    rows: ["1"]
