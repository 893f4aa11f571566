//! The order of a set of whole numbers, which in CPython is the same on every run: that of its hash table.

use minijinja::Value;

const FIRST_SIZE: usize = 8;
/// How many slots after a taken one are tried before a jump.
const NEIGHBOURS: usize = 9;

/// The members as a table that was filled in this order holds them. `None` unless all are whole numbers.
pub fn in_table_order<'a>(members: impl Iterator<Item = &'a Value>) -> Option<Vec<Value>> {
    let mut table = vec![None; FIRST_SIZE];
    for (index, member) in members.enumerate() {
        let number = member.as_i64().filter(|_| member.is_integer())?;
        insert(&mut table, number);

        // The table grows once it is three fifths full.
        let count = index + 1;
        if count * 5 >= (table.len() - 1) * 3 {
            let growth = if count > 50_000 { 2 } else { 4 };
            let larger = vec![None; (count * growth + 1).next_power_of_two()];
            for number in std::mem::replace(&mut table, larger).into_iter().flatten() {
                insert(&mut table, number);
            }
        }
    }
    Some(table.into_iter().flatten().map(Value::from).collect())
}

/// The table always has a free slot.
fn insert(table: &mut [Option<i64>], number: i64) {
    // A hash is never -1.
    let hash = match number % ((1 << 61) - 1) {
        -1 => -2,
        other => other,
    };
    let mask = table.len() - 1;
    let mut unused_bits = hash as usize;
    let mut start = unused_bits & mask;
    loop {
        let end = if start + NEIGHBOURS <= mask {
            start + NEIGHBOURS
        } else {
            start
        };
        if let Some(free) = table[start..=end].iter_mut().find(|slot| slot.is_none()) {
            *free = Some(number);
            return;
        }
        unused_bits >>= 5;
        start = (start * 5 + 1).wrapping_add(unused_bits) & mask;
    }
}
