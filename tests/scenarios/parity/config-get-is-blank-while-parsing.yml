about: >-
  While the project is parsed, config.get gives an empty text. So an override of ref that acts on a node's tags passes
  through then, and the node gets its parent.
files:
  macros/ref.sql: |
    {% macro ref(name) %}
      {% if 'by_graph' in config.get('tags', []) %}
        {{ return(graph.nodes['model.shop.' ~ name].relation_name) }}
      {% endif %}
      {{ return(builtins.ref(name)) }}
    {% endmacro %}
  models/urns.sql: select 1 as id
  models/copied.sql: |
    {{ config(tags=['by_graph']) }}
    select id from {{ ref('urns') }}
steps:
  - run: --select +copied
  - query: select id from copied
    rows: ["1"]
  - write:
      models/owned.sql: |
        {{ config(meta={'owner': 'ann'}) }}
        select '{{ config.get('meta').get('owner') }}' as owner
        {% for key, value in config.get('meta').items() %}, '{{ key }}' as label{% endfor %}
  - run: --select owned
  - query: select * from owned
    rows: ["ann|owner"]
