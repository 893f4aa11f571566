{{ config(materialized='incremental', incremental_strategy='merge', unique_key='code') }}
select code, n from {{ source('app', 'raw') }}
