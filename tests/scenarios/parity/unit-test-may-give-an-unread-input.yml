about: A unit test may give rows for a model that its own model no longer reads.
files:
  models/parcels.sql: select 1 as id
  models/depots.sql: select 1 as id
  models/labels.sql: select id from {{ ref('parcels') }}
  models/schema.yml: |
    unit_tests:
      - name: passes_through
        model: labels
        given: [{input: "ref('parcels')", rows: [{id: 1}]}, {input: "ref('depots')", rows: []}]
        expect: {rows: [{id: 1}]}
steps:
  - run: --select depots
  - run:
  - query: select id from labels
    rows: ["1"]
