{{ config(materialized='incremental', unique_key='id', post_hook="update audit set note = 'loaded'") }}
select id, price from {{ ref('prices') }}
