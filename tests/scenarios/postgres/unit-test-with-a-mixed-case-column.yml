about: A unit test finds a column whatever its letter case, as under dbt.
files:
  models/parcels.sql: select 1 as "parcelId"
  models/labels.sql: select "parcelId", "parcelId" * 2 as "Twice" from {{ ref('parcels') }}
  models/schema.yml: |
    unit_tests:
      - name: twice_is_twice
        model: labels
        given: [{input: "ref('parcels')", rows: [{parcelId: 4}]}]
        expect: {rows: [{parcelId: 4, Twice: 8}]}
steps:
  - run:
  - write:
      models/labels.sql: select "parcelId", "parcelId" * 3 as "Twice" from {{ ref('parcels') }}
  - run:
    fails: [twice=12]
