about: Where warnings fail, a test fails if either its `warn_if` or its `error_if` holds, and the command line outranks the project.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    flags:
      warn_error_options: {error: [LogTestResult]}
  models/numbers.sql: select 1 as n union all select 2 union all select 3
  tests/few.sql: |
    {{ config(warn_if='= 1', error_if='= 3') }}
    select n from {{ ref('numbers') }} where n <= {{ var('failing') }}
steps:
  - run: "--vars '{failing: 2}'"
  - run: "--vars '{failing: 1}'"
    fails: [few]
  - run: "--vars '{failing: 3}'"
    fails: [few]
  - run: "--vars '{failing: 1}' --warn-error-options '{error: all, warn: [LogTestResult]}'"
