# A migration's dry run tries its steps, names its locks and keeps nothing.
. "$CHECK_DIR/project.bash"
build; delsert snapshot -q

sed -i 's/, note//' models/sales.sql
migrate --allow-drops --dry-run
says 'public.sales: others could neither read nor write' 'nothing was kept'
expect 'select * from sales order by id' '1|100|a 2|200|b'
