{{ config(materialized='ephemeral') }}
select * from {{ ref('kinds') }} where active
