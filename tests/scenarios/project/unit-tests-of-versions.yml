about: A unit test runs on every version of its model that it does not exclude.
files:
  models/total_v1.sql: select 1 as n
  models/total_v2.sql: select 2 as n
  models/total.yml: |
    models:
      - {name: total, versions: [{v: 1}, {v: 2}]}
    unit_tests:
      - {name: is_two, model: total, given: [], expect: {rows: [{n: 2}]}}
steps:
  - run:
    fails: [is_two_v1]
  - write:
      models/total.yml: |
        models:
          - {name: total, versions: [{v: 1}, {v: 2}]}
        unit_tests:
          - {name: is_two, model: total, versions: {exclude: [1]}, given: [], expect: {rows: [{n: 2}]}}
  - run:
  - query: select n from total_v1
    rows: ["1"]
