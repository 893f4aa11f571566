# Compiles and snapshots that overlap leave the files of one of them, and one that cannot write leaves the old ones.
for n in $(seq 40); do model m$n "select {{ var('n') }} as marked"; done
marks() { grep -rhoE '[0-9]+ as marked' "$1" | sort -u | xargs; }

for command in compile:target snapshot:sql-snapshots; do
  folder=${command#*:}
  for n in 1 2 3 4; do delsert ${command%:*} -q --vars "{n: $n}" & done
  for job in $(jobs -p); do wait $job || fail "$command failed"; done
  [ "$(marks $folder | wc -w)" = 3 ] || fail "$folder holds $(marks $folder)"
done

# A limit on the size of a file stands for a full disk.
cp -R target before
(echo id; seq 90000) >seeds/large.csv
(trap '' XFSZ; ulimit -f 200; delsert compile --vars '{n: 5}') && fail 'the compile succeeded'
diff -r before target || fail 'the failed compile changed the target directory'
