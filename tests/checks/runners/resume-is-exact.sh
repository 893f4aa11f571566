# Resume runs what failed or changed and what reads that, whatever the files' times, and never appends a batch twice.
logged="post_hook=\"insert into ran values ('{{ this.name }}')\""
model base "{{ config(materialized='table', $logged) }} select 1 as id"
model copied "{{ config(materialized='table', $logged) }} select * from {{ ref('base') }}"
model ticks "{{ config(materialized='incremental', $logged) }} select * from {{ ref('base') }}"
model last "select ticks.id from {{ ref('ticks') }}, {{ ref('copied') }}, not_yet"
echo "select * from {{ ref('base') }} where id < 0" >tests/sound.sql
sql 'create table ran (name text)'
resumed() { # FLAGS MODELS_THAT_RUN
  sql 'delete from ran'
  delsert compile $1 || exit 1
  make -s -k -j2 -C target/postgres resume >../said 2>&1
  expect 'select name from ran order by 1' "$2"
}

resumed '' 'base copied ticks'
find target -type f -exec touch -d 2001-01-01 {} +; touch target/postgres/.run/state/started
resumed '' ''
resumed '--exclude last' ''
sed -i 's/< 0/< -1/' tests/sound.sql
resumed '' ''
sed -i 's/select 1/select 2/' models/base.sql
resumed '-s base' 'base'
resumed '' 'copied'; says 'ticks: not loaded again'
expect 'table ticks' 1
resumed '--full-refresh' 'ticks'
resumed '' ''
expect 'table ticks' 2

sql 'create table not_yet ()'
make -s -C target/postgres resume || fail 'the run did not finish'
