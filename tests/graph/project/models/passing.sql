{{ config(materialized='ephemeral') }} select * from {{ ref('people', v=1) }}, {{ ref('people') }}
