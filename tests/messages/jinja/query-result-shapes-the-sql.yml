files:
  models/orders.sql: |
    {% set kinds = run_query('select distinct kind from raw').columns[0].values() if execute else [] %}
    select id {% for kind in kinds %}, 0 as {{ kind }}{% endfor %} from raw
