# Snapshots that do not name their target never lead to a change in another target's schema.
. "$CHECK_DIR/project.bash"
build --target prod; delsert snapshot -q --target prod
find sql-snapshots -type f -exec sed -i '/^-- target:/d' {} +

try_migrate && fail "it moved the tables of prod"
says 'another target'

rm models/* seeds/* snapshots/*; model other 'select 1 as id'
try_migrate --allow-drops && fail "it dropped the tables of prod"
says 'another target'
expect 'select count(*) from prod.report' 2
