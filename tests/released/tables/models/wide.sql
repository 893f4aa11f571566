select n
{% if execute %}
  {% for row in run_query('select distinct code from ' ~ source('app', 'raw') ~ ' where id = 1') %}
    , '{{ row[0] }}' as code_{{ loop.index }}
  {% endfor %}
{% endif %}
from {{ ref('totals') }}
