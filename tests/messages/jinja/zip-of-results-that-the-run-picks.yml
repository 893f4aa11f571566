command: compile --keep-going
files:
  dbt_project.yml: |
    name: shop
    on-run-end: "{{ rank(results) }}"
  models/orders.sql: select 1 as id
  macros/rank.sql: |
    {% macro rank(results) %}
      {% set built = results | selectattr('status', 'eq', 'success') | list %}
      select {{ zip(['first', 'second'], built) | list | length }}
    {% endmacro %}
