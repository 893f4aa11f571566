# A snapshot as 0.1.0 wrote it has no query, so a column that goes may be the one that comes.
. "$CHECK_DIR/project.bash"
build; delsert snapshot -q
find sql-snapshots -name sales.sql -exec sed -i -E '/^-- (config|builds|indexes|queries|texts):/d' {} +

sed -i 's/note/note as memo/' models/sales.sql
migrate --allow-drops; says 'note stays'
expect 'select note from sales order by id' 'a b'
