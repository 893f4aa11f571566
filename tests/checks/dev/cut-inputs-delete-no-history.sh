# Under --empty no hook deletes stored rows, whichever model has it and however it is written.
model events "{{ config(materialized='table') }} select 1 as id"
model kept "{{ config(materialized='incremental', unique_key='id') }} select id from {{ ref('events') }}"
model pruner "{{ config(materialized='table',
  post_hook=\"delete from {{ ref('kept') }} where id not in (select id from {{ this }})\") }} table {{ ref('events') }}"
model reloaded "{{ config(materialized='incremental',
  pre_hook='{% if is_incremental() %}do \$\$ begin delete from {{ this }}; end \$\${% endif %}') }} table {{ ref('events') }}"
build

try -s pruner --empty && fail 'another table was pruned'; says 'lose stored rows of .*public.kept'
try -s reloaded --empty && fail 'a block deleted'; says 'lose stored rows of public.reloaded'
expect 'table kept' 1; expect 'table reloaded' 1
