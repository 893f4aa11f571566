# The diff's commands leave the stored tables as a full refresh would, and spare the history that is still right.
. "$CHECK_DIR/project.bash"
model taxes "{{ config(materialized='incremental', unique_key='id') }} select id, note, 1 as rate from {{ ref('notes') }}"
git add -A && git -c user.name=check -c user.email=check@example.com commit -qm taxes
build; sql "insert into notes values (9, 'history')"

sed -i 's/1\.0/1.2/' macros/gross.sql
sed -i 's/1 as rate/2 as rate/' models/taxes.sql
sed -i "s/unique_key='id')/unique_key='id', post_hook='analyze {{ this }}')/" models/notes.sql
delsert diff --base HEAD --vars "$(printf "{a: \"it's\",\n b: 2}")" | sed '1,/^What to do/d' >../commands
sh -e ../commands >../said 2>&1 || fail "the commands failed: $(tail -n 3 ../said)"

expect 'select gross::int from report order by day' '120 240'
expect 'select distinct rate from taxes' 2
expect 'select note from notes where id = 9' history
