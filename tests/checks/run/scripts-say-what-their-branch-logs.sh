# The compile says once what every branch logs, and the script says the rest. No secret and no snapshot has a message.
model visits "{{ config(materialized='incremental') }} select 1 as id
  {% if is_incremental() %} {% do print('later, with ' ~ var('word', 'no word')) %}
  {% else %} {% do print('it is the first') %} {% endif %}
  {% do print('on every run') %}"

DBT_ENV_SECRET_WORD=hunter2 delsert compile --stdout --vars '{word: hunter2}' >../stream 2>../said || fail 'it did not compile'
[ "$(grep -c 'on every run' ../said)" = 1 ] || fail 'the compile did not say the common line once'
lacks 'it is the first' 'later, with'
grep -qF 'later, with *****' ../stream || fail 'the script lacks the line'
! grep -q 'hunter2\|on every run' ../stream || fail 'the script has the secret or the common line'

for engine in duckdb:duckdb sqlite:sqlite3; do
  delsert compile --stdout --dialect "${engine%:*}" >../stream 2>/dev/null || fail "it did not compile for $engine"
  mkdir "../${engine%:*}"
  run() { "${engine#*:}" "../${engine%:*}/$PGDATABASE.db" <../stream >../said 2>&1 || fail "$engine: $(cat ../said)"; }
  run; says 'it is the first'; lacks 'later, with'
  run; says 'later, with no word'; lacks 'it is the first'
done

delsert snapshot --quiet --snapshot-dir ../with
model visits "{{ config(materialized='incremental') }} select 1 as id {% if is_incremental() %} {% endif %}"
delsert snapshot --quiet --snapshot-dir ../without
diff -r ../with ../without || fail 'a message changed the snapshot'
