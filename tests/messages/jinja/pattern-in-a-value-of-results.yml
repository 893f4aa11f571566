files:
  dbt_project.yml: |
    name: shop
    on-run-end: "{{ audit(results) }}"
  models/orders.sql: select 1 as id
  macros/audit.sql: |
    {% macro audit(results) %}
      {% for result in results %} select '{{ modules.re.sub('0', '', result.execution_time | string) }}'; {% endfor %}
    {% endmacro %}
