# A drop that a view is in the way of says what to run first, and works after that.
. "$CHECK_DIR/project.bash"
model old "{{ config(materialized='table') }} select 1 as id"
model above "select id from {{ ref('old') }}"
build; delsert snapshot -q

rm models/old.sql; model above 'select 1 as id'
try_migrate --allow-drops && fail "it dropped a table that a view reads"
says 'public.old is still read by .*above' 'build the project'; lacks CASCADE
build; migrate --allow-drops; delsert snapshot -q
expect "select to_regclass('old') is null" t

sed -i 's/, net//' models/sales.sql models/report.sql
try_migrate --allow-drops && fail "it dropped a column that a view reads"
says 'sales.net is still read by .*report'
build -s report; migrate --allow-drops; build
expect 'select * from sales order by id' '1|a 2|b'
