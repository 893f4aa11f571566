about: A unit test gives rows for an ephemeral input, also where the model spells it with `.include()`.
files:
  models/people.sql: |
    {{ config(materialized='ephemeral') }}
    select 'ann' as name
  models/plain.sql: select upper(name) as name from {{ ref('people') }}
  models/included.sql: select upper(name) as name from {{ ref('people').include(database=false) }}
  models/tests.yml: |
    unit_tests:
      - name: plain_shouts
        model: plain
        given:
          - {input: ref('people'), rows: [{name: bob}]}
        expect: {rows: [{name: BOB}]}
      - name: included_shouts
        model: included
        given:
          - {input: ref('people'), rows: [{name: bob}]}
        expect: {rows: [{name: BOB}]}
steps:
  - run:
  - query: select name from plain union all select name from included
    rows: [ANN, ANN]
  - write:
      models/included.sql: select name from {{ ref('people').include(database=false) }}
  - run:
    fails: [included_shouts]
