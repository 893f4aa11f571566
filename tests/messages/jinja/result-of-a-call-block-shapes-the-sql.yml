files:
  macros/kinds.sql: |
    {% macro kinds(most) %}
      {% call statement('kinds', fetch_result=true) %}
        select distinct kind

        from raw
        {% if most %}
          limit {{ most }}
        {% endif %}
      {% endcall %}
      {{ return(load_result('kinds').table.columns[0].values()) }}
    {% endmacro %}
  models/orders.sql: |
    select id {% for kind in (kinds(5) if execute else []) %}, 0 as {{ kind }}{% endfor %} from raw
