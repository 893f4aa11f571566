about: A unit test's values are cast to the column's type, so 1 is a boolean's true and true is text.
files:
  models/parcels.sql: select true as insured, 'x'::varchar(3) as code
  models/labels.sql: select insured, code from {{ ref('parcels') }}
  models/schema.yml: |
    unit_tests:
      - name: passes_through
        model: labels
        given: [{input: "ref('parcels')", format: csv, rows: "insured,code\n1,ab\n"}]
        expect: {rows: [{insured: 1, code: ab}]}
steps:
  - run:
  - query: select code from labels
    rows: ["x"]
