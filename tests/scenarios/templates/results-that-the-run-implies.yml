about: >
  A run that reaches on-run-end has built each model and passed each test that cannot warn, so no engine has to fetch
  that. A line of the log that needs more stops no compile. A hook may change `invocation_args_dict`, and
  a setting that a result's node lacks is none.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end: "{{ keep_journal(results) }}"
  macros/keep_journal.sql: |
    {% macro keep_journal(results) %}
      {% do invocation_args_dict.update({'which': 'changed'}) %}
      {% for res in results | sort(attribute='node.name') %}
        {{ log(res.node.name ~ ' took ' ~ res.execution_time | round(1), info=true) }}
        insert into journal values ({{ loop.index }}, '{{ res.status.value }} {{ res.failures }} {{ invocation_args_dict.which }}');
        {% set config = res.node.config %}
        insert into journal values (10 + {{ loop.index }}, '{{ config.absent }} {{ config.get("absent", 1) }} {{ "absent" in config }}');
      {% endfor %}
      {% for res in results | sort(attribute='execution_time') %} {{ log(res.node.name, info=true) }} {% endfor %}
      {% for res in results %} {% if res.execution_time > 60 %} {{ log('that is slow', info=true) }} {% endif %} {% endfor %}
    {% endmacro %}
  models/crates.sql: select 1 as id
  tests/passes.sql: select * from {{ ref('crates') }} where id < 0
steps:
  - sql: create table journal (place int, said varchar(40))
  - run:
  - query: select place, said from journal order by place
    rows: [1|success None changed, 2|pass 0 changed, 11|None 1 False, 12|None 1 False]
