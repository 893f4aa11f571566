about: A unit test's SQL fixture file is rendered as a template.
files:
  models/kettles.sql: select 1 as litres
  models/doubled.sql: select litres * 2 as litres from {{ ref('kettles') }}
  tests/fixtures/big_kettle.sql: |
    {% if target.name %} select 4 as litres {% else %} select 0 as litres {% endif %}
  models/schema.yml: |
    unit_tests:
      - name: doubles
        model: doubled
        given:
          - {input: "ref('kettles')", format: sql, fixture: big_kettle}
        expect:
          rows: [{litres: 8}]
steps:
  - run:
  - query: select litres from doubled
    rows: ["2"]
