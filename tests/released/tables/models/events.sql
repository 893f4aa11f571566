{{ config(materialized='incremental', incremental_strategy='append') }}
select id, active from {{ ref('active_kinds') }}
{% if target.type == 'duckdb' %} where {{ dbt.dateadd('day', 1, "date '2024-01-01'") }} is not null {% endif %}
