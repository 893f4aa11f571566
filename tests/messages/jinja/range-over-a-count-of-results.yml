command: compile --keep-going
files:
  dbt_project.yml: |
    name: shop
    on-run-end: "{{ count_built(results) }}"
  models/orders.sql: select 1 as id
  macros/count_built.sql: |
    {% macro count_built(results) %}
      {% set built = results | selectattr('status', 'eq', 'success') | list %}
      {% if built | length == 0 %}{{ return('') }}{% endif %}
      {% for at in range(built | length) %} select {{ at }}; {% endfor %}
    {% endmacro %}
