{% snapshot history %}
{{ config(unique_key='id', strategy='check', check_cols=['n']) }}
select id, n from {{ ref('totals') }}
{% endsnapshot %}
