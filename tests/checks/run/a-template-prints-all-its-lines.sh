# A repeated line is printed each time, but not once for each branch. The tables are those of agate.
model lines "{{ config(materialized='incremental') }} select 1 as id
  {% do print('again') %}{% do print('between') %}
  {% if is_incremental() %}{% do print('again') %}{% else %}{% do print('again') %}{% endif %}
  {% do print('again') %}"
delsert compile >../said 2>&1 || fail 'the compile failed'
got=$(grep -v Compiled ../said | xargs)
[ "$got" = 'again between again again' ] || fail "it printed: $got"

cat >macros/shown.sql <<'SQL'
{% macro is_big(row) %}{{ return(row.n > 2) }}{% endmacro %}
{% macro shown() %}
  {% set rows = run_query("select * from (values (1, 'a,b', timestamp '2024-01-01 10:00'), (3, null, null)) as v (n, s, t)") %}
  {% do rows.order_by('n', reverse=true).print_table() %}
  {% do rows.print_csv() %}
  {% do rows.where(is_big).select('s').print_csv() %}
{% endmacro %}
SQL
{ delsert run-operation shown --staged && make -s -C target/postgres; } >../said 2>&1 || fail "$(tail -n 3 ../said)"
says '^\| 1 \| a,b \| 2024-01-01 10:00:00 \|$' '^1,"a,b",2024-01-01T10:00:00$' '^3,,$' '^""$'
lacks 'prints nothing'
