# A write that reaches the other target by dynamic SQL, the search path, a view or a shown query is refused.
model parent "{{ config(materialized='table') }} select 1 as id"
build --target prod
hooked() { model child "{{ config(materialized='$1', post_hook=\"$2\") }} select id from {{ ref('parent') }}"; }
refused() { hooked "$@"; try -s child --defer-target prod && fail "$2 ran"; says 'may change prod'; }
allowed() { hooked "$@"; build -s child --defer-target prod; }

refused table "do \$\$ begin execute 'truncate {{ ref('parent') }}'; end \$\$"
refused table 'set search_path = prod; delete from parent'
refused table "set local search_path to 'public', 'prod'; truncate table parent"
refused table 'alter table {{ this }} set schema prod'
refused table "select set_config('search_path', 'prod', true); delete from parent"
refused table "do \$\$ begin execute format('truncate %I.%I', 'prod', 'parent'); end \$\$"
refused table "create temp view v as select * from {{ ref('parent') }}; delete from v"
refused view 'delete from {{ this }}'
refused view 'delete from child'
refused table 'set search_path = prod; truncate {{ this }}, parent'
refused table "grant select on {{ ref('parent') }} to public"
allowed table "do \$\$ declare n int; begin select count(*) into n from {{ ref('parent') }}; end \$\$"
refused view 'do $$ begin delete from {{ this }}; end $$'
allowed view "comment on view {{ this }} is 'mine'"
allowed table "do \$\$ begin execute 'insert into {{ this }} select id from {{ ref('parent') }}'; end \$\$"
allowed table "create temp view v as select * from {{ ref('parent') }}; insert into {{ this }} select * from v"
allowed table 'set search_path = prod; delete from {{ this }} where id in (select id from parent)'

model child "{{ config(sql_header='delete from prod.parent;') }} select id from {{ ref('parent') }}"
try -s child --defer-target prod && fail 'a header ran'; says 'may change prod.parent'
delsert show -s child --defer-target prod >../said 2>&1 && fail 'a header was shown'; says 'may change prod.parent'
delsert show --inline "select * into prod.copy from {{ ref('parent') }}" >../said 2>&1 && fail 'INTO was shown'
says 'may only read'
expect 'table prod.parent' 1
