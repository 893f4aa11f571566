# A view whose parents fall in different commands is built with the one that takes a column from it.
. "$CHECK_DIR/project.bash"
model both "select id, gross, note from {{ ref('sales') }} join {{ ref('notes') }} using (id)"
model top "select * from {{ ref('both') }}"
git add -A && git -c user.name=check -c user.email=check@example.com commit -qm views
build

sed -i 's/id, gross,/id,/; s/sync_all_columns/ignore/' models/sales.sql models/both.sql
model report "select day from {{ ref('sales') }}"
sed -i "s/unique_key='id')/unique_key='id', post_hook='analyze {{ this }}')/" models/notes.sql
delsert diff --base HEAD | sed '1,/^What to do/d' >../commands
[ "$(grep -c 'delsert compile' ../commands)" = 2 ] || fail "expected two commands: $(cat ../commands)"
sh -e ../commands >../said 2>&1 || fail "the commands failed: $(tail -n 3 ../said)"
expect 'select * from top order by id' '1|a 2|b'
