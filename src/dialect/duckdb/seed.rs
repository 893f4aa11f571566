//! Inserting a seed's rows.

use super::transaction::Transaction;
use crate::dialect::rows::RowForm;
use crate::ir::Rows;

const CELLS_IN_A_LINE: usize = 8;

/// A line begins and ends with a bar, so no line ending can become part of a cell.
const SPLIT: &str = "from (
  select [if(strlen(cell) = 0, null, url_decode(cell)) for cell in string_split(line, '|')] as cells
  from unnest(string_split('";
const END_OF_SPLIT: &str = "\n', chr(10))) as lines (line)) where len(cells) > 1";

impl Transaction<'_> {
    /// DuckDB parses, binds and plans each literal of a VALUES list as an expression of its own.
    /// So many rows go as one string, which it splits and casts ten times as fast.
    pub fn insert_rows(&mut self, table: &str, rows: &Rows) {
        if !rows.are_many() {
            let head = format!("insert into {table} values");
            let form = RowForm::ValuesWithQuotedFractions;
            return self.out.rows_as(form, rows, &head, "");
        }

        // A list counts from 1, and its first item is what stands before the first bar.
        let mut cells = vec![];
        for at in 0..rows.types.len() {
            cells.push(format!("cells[{}]", at + 2));
        }
        let lines: Vec<String> = cells
            .chunks(CELLS_IN_A_LINE)
            .map(|it| it.join(", "))
            .collect();

        let head = format!(
            "insert into {table}\nselect {} {SPLIT}",
            lines.join(",\n  ")
        );
        self.out.rows_as(RowForm::Lines, rows, &head, END_OF_SPLIT);
    }
}
