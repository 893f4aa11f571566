about: A unit test fails when the text differs only in case.
files:
  models/u.sql: |
    {{ config(materialized='table') }}
    select 'ann' as name
  models/m.sql: select lower(name) as name from {{ ref('u') }}
  models/s.yml: |
    unit_tests:
      - name: shouts
        model: m
        given:
          - {input: ref('u'), rows: [{name: bob}]}
        expect: {rows: [{name: BOB}]}
steps:
  - run:
    fails: [shouts]
