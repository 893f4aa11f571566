# A failed test holds back what is below it. A failed hook holds back its list, and the nodes only if the flag says so.
cat >>dbt_project.yml <<'YAML'
on-run-start: ['select 1 / 0', 'select 1']
on-run-end: ['select 1', 'select 1 / 0', 'select 1']
YAML
for name in a b c d; do model $name 'select 1 as id'; done
model joined "{% for name in 'abcd' %} select * from {{ ref(name) }} {{ 'union' if not loop.last }} {% endfor %}"
echo "select * from {{ ref('d') }}" >tests/d_is_empty.sql
having() { expect "select name from public_delsert.runs where status = '$1' order by name collate \"C\"" "$2"; }

try --no-fail-fast && fail 'the run exited 0'
having success 'a b c d shop-on-run-end-0'
having error 'shop-on-run-end-1 shop-on-run-start-0'
having fail d_is_empty
having skipped 'joined shop-on-run-end-2 shop-on-run-start-1'
expect "select failures from public_delsert.runs where status = 'fail'" 1

sql 'truncate public_delsert.runs'
echo 'flags: {skip_nodes_if_on_run_start_fails: true}' >>dbt_project.yml
try --keep-going && fail 'the run exited 0'
having success shop-on-run-end-0
says '1 succeeded, 2 failed, 8 skipped'
