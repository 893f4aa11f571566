select 1 as id, 'open' as status, 5 as price from {{ source('raw', 'orders') }}, {{ source('raw', 'orders') }}
