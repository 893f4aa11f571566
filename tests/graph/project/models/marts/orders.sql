{{ config(materialized='incremental', unique_key='id', tags=['daily', 'all'], pre_hook=[{'sql': 'select 1', 'transaction': false}],
          grants={'select': ['reader']}, indexes=[{'columns': ['id']}], on_schema_change='fail') }}
select id, status, {{ cents('price') }} as price, {{ dbt.current_timestamp() }} as seen_at
from {{ ref('stg_orders') }} join {{ ref('shop', 'statuses') }} using (status)
{% if is_incremental() %} where id > 0 {% endif %}
