files:
  models/fares.sql: select 1 as id, 5 as fare_eur
  tests/generic/positive.sql: |
    {% test positive(model, of) %}select * from {{ model }} where {{ of }} <= 0{% endtest %}
  tests/free.sql: select * from {{ ref('fares') }} where fare = 0
  models/schema.yml: |
    models:
      - name: fares
        data_tests:
          - positive:
              arguments:
                of: fare_usd
        columns:
          - name: idd
            data_tests: [unique, not_null]
          - name: id
            data_tests:
              - not_null:
                  config:
                    where: fare_euro > 0
              - relationships:
                  arguments:
                    to: ref('fares')
                    field: ident
