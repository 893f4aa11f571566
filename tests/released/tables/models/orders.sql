{{ config(materialized='incremental', unique_key='id', on_schema_change='fail', indexes=[{'columns': ['n']}]) }}
select {% for column in adapter.get_columns_in_relation(source('app', 'raw')) %}{{ column.name }}, {% endfor %}1 as one
from {{ source('app', 'raw') }}
{% if is_incremental() %} where n > 1 {% endif %}
