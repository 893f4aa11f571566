about: A template may change any part of graph and add names to context. No other template sees that.
dbt: Later templates see the changes to graph.
files:
  models/kettles.sql: |
    {{ config(materialized='table', tags=['old'], meta={'owner': 'ann'}) }}
    select 1 as id
  macros/notes.sql: |
    {% macro describe() %}
      {% set node = graph.nodes.values() | selectattr('name', 'equalto', 'kettles') | first %}
      {{ return([node.alias, node.tags | join('+'), node.config.meta.owner, node.get('path', 'gone'),
        context.get('__seen', 'unseen')] | join(' ')) }}
    {% endmacro %}
    {% macro change() %}
      {% for node in graph.nodes.values() if node.name == 'kettles' %}
        {% do node.tags.append('new') %}
        {% set meta = node.config.meta %}
        {% do meta.update(owner='bo') %}
        {% do node.update({'alias': 'urns'}) %}
        {% do node.pop('path') %}
      {% endfor %}
      {% do context.update({'__seen': 'once'}) %}
      {% do context.update({'__seen': 'twice'}) %}
    {% endmacro %}
    {% macro hold_itself() %}
      {% for node in graph.nodes.values() %}{% do node.config.meta.update(all=graph) %}{% endfor %}
    {% endmacro %}
    {% macro replace_target() %}{% do context.update(target=1) %}{% endmacro %}
  models/changer.sql: |
    {% if execute %}{% do change() %}{% endif %}
    select '{{ describe() if execute }}' as note
  models/reader.sql: |
    select '{{ describe() if execute }}' as note from {{ ref('changer') }}
steps:
  - run:
  - query: select note from changer
    rows: [urns old+new bo gone twice]
  - query: select note from reader
    rows: [kettles old ann kettles.sql unseen]
  - operation: hold_itself
    fails: [holds itself]
  - operation: replace_target
    fails: [cannot replace `target`]
