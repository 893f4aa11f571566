about: A unit test can expect a `json` column, which has no equality on PostgreSQL.
files:
  models/parcels.sql: select 1 as id
  models/labels.sql: select id, json_build_object('id', id) as label from {{ ref('parcels') }}
  models/schema.yml: |
    unit_tests:
      - name: label_holds_the_id
        model: labels
        given: [{input: "ref('parcels')", rows: [{id: 4}]}]
        expect: {rows: [{id: 4, label: '{"id": 4}'}]}
steps:
  - run:
  - write:
      models/labels.sql: select id, json_build_object('id', id + 1) as label from {{ ref('parcels') }}
  - run:
    fails: ['unexpected x1 id=4 label={"id": 5}']
