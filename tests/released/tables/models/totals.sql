{{ config(materialized='table', contract={'enforced': true}, indexes=[{'columns': ['n']}]) }}
select 1 as id, max(n) as n from {{ ref('orders') }}
