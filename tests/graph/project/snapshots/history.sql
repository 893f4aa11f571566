{% snapshot order_history %}
{{ config(strategy='check', unique_key='id', check_cols='all', target_schema='history') }}
select * from {{ ref('stg_orders') }}
{% endsnapshot %}
