//! The first reading of a seed, which checks its shape and finds the types of its columns.

use csv::StringRecord;
use rustc_hash::FxHashSet;

use super::evidence::{Ambiguity, Evidence, Example};
use super::{CellType, Csv};
use crate::diagnostic::{Diagnostic, Location, Result};

/// The separators that spreadsheets and other tools write.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// How the file starts that a checkout without Git LFS leaves in place of a large one.
const LFS_POINTER: &str = "version https://git-lfs.";

#[derive(Debug)]
pub struct Survey {
    pub columns: Vec<(String, CellType)>,
    pub rows: u64,
    /// The first row that has only separators, and is loaded as NULLs.
    pub empty_row: Option<Location>,
    /// The first row that repeats the header, as where two files were joined.
    pub repeated_header: Option<Location>,
    /// The columns whose numbers can be read in two ways, each with its warning.
    pub ambiguous_columns: Vec<(String, Diagnostic)>,
}

impl Csv {
    /// Reads the whole file, so that writing its rows later cannot meet a fault.
    pub fn survey(&self) -> Result<Survey> {
        let mut surveyor = Surveyor {
            csv: self,
            names: vec![],
            unnamed: 0,
            evidence: vec![],
            rows: 0,
            empty_row: None,
            repeated_header: None,
        };
        self.read(|record, offset| surveyor.add(record, offset))?;
        surveyor.finish()
    }
}

struct Surveyor<'a> {
    csv: &'a Csv,
    /// Empty until the header is read.
    names: Vec<String>,
    /// How many empty cells end the header. Spreadsheets leave them, and they are no columns.
    unnamed: usize,
    /// One for each name.
    evidence: Vec<Evidence>,
    rows: u64,
    empty_row: Option<u64>,
    repeated_header: Option<u64>,
}

impl Surveyor<'_> {
    fn add(&mut self, record: &StringRecord, offset: u64) -> Result<()> {
        if self.names.is_empty() {
            self.add_header(record, offset)
        } else {
            self.add_row(record, offset)
        }
    }

    fn add_header(&mut self, record: &StringRecord, offset: u64) -> Result<()> {
        if record.as_slice().starts_with(LFS_POINTER) {
            let fault = self
                .csv
                .fault(offset, "this is a Git LFS pointer, and not the seed");
            return Err(fault.help("run `git lfs pull`"));
        }

        self.names = record.iter().map(|name| name.trim().to_owned()).collect();
        while self.names.last().is_some_and(String::is_empty) {
            self.names.pop();
            self.unnamed += 1;
        }
        self.evidence = vec![Evidence::new(self.csv.separator()); self.names.len()];

        self.check_separator(offset)?;
        self.check_names(offset)
    }

    /// A header of one cell that holds another separator was almost surely written with that one.
    fn check_separator(&self, offset: u64) -> Result<()> {
        let [only_name] = &self.names[..] else {
            return Ok(());
        };

        let expected = char::from(self.csv.separator());
        for other in SEPARATORS {
            if other != expected && only_name.contains(other) {
                let cause = format!("the separator here is {other:?}, not {expected:?}");
                let escaped = other.escape_default();
                let help = format!("set the seed's config `delimiter: \"{escaped}\"`");
                return Err(self.csv.fault(offset, cause).help(help));
            }
        }
        Ok(())
    }

    fn check_names(&self, offset: u64) -> Result<()> {
        let mut seen = FxHashSet::default();
        for (at, name) in self.names.iter().enumerate() {
            if name.is_empty() {
                let cause = format!("column {} of the header has no name", at + 1);
                return Err(self.csv.fault(offset, cause));
            }
            if !seen.insert(name) {
                let cause = format!("the header names `{name}` twice");
                return Err(self.csv.fault(offset, cause));
            }
        }
        Ok(())
    }

    fn add_row(&mut self, record: &StringRecord, offset: u64) -> Result<()> {
        let is_empty = record.as_slice().is_empty();
        let is_blank_line = is_empty && record.len() == 1 && self.names.len() > 1;
        if is_blank_line {
            return Ok(());
        }
        if !self.fits_header(record) {
            return Err(self.width_fault(record.len(), offset));
        }

        self.rows += 1;
        if is_empty && record.len() > 1 && self.empty_row.is_none() {
            self.empty_row = Some(offset);
        }
        if self.repeated_header.is_none() && self.repeats_header(record) {
            self.repeated_header = Some(offset);
        }
        for (column, text) in self.evidence.iter_mut().zip(record) {
            column.add(text, offset);
        }
        Ok(())
    }

    /// In a seed of one column, the column's name may well be one of its values.
    fn repeats_header(&self, record: &StringRecord) -> bool {
        let cells = record
            .iter()
            .map(|cell| cell.trim_start_matches('\u{feff}').trim());
        self.names.len() > 1 && cells.zip(&self.names).all(|(cell, name)| cell == name)
    }

    /// A row may have empty cells to spare. In a seed of one column it may have only as many as the
    /// header, because there a separator more likely belongs to the value.
    fn fits_header(&self, record: &StringRecord) -> bool {
        let width = self.names.len();
        if record.len() < width || width == 1 && record.len() > width + self.unnamed {
            return false;
        }
        record.iter().skip(width).all(str::is_empty)
    }

    fn width_fault(&self, cells: usize, offset: u64) -> Diagnostic {
        let width = self.names.len();
        let noun = if cells == 1 { "cell" } else { "cells" };
        let cause = format!("this row has {cells} {noun}, but the header has {width}");

        let header_may_be_title = cells > width && (self.rows == 0 || self.unnamed > 0);
        let help = if header_may_be_title {
            "if a title stands above the header, remove it"
        } else {
            "give every row one cell for each column, and put a value that holds the separator \
             in quotes"
        };
        self.csv.fault(offset, cause).help(help)
    }

    fn finish(self) -> Result<Survey> {
        if self.names.is_empty() {
            let fault = self.csv.fault(0, "the seed is empty");
            return Err(fault.help("its first row must name its columns"));
        }

        let mut columns = vec![];
        let mut ambiguous_columns = vec![];
        let seed_has_decimal_commas = self.evidence.iter().any(Evidence::has_decimal_comma);
        for (name, evidence) in self.names.iter().zip(&self.evidence) {
            let mut cell_type = evidence.cell_type();
            if let Some((ambiguity, example)) = evidence.ambiguity(seed_has_decimal_commas) {
                if ambiguity != Ambiguity::PointWithSemicolons {
                    cell_type = CellType::Text;
                }
                ambiguous_columns.push((name.clone(), self.warning(name, ambiguity, example)));
            }
            columns.push((name.clone(), cell_type));
        }

        Ok(Survey {
            columns,
            rows: self.rows,
            empty_row: self.empty_row.map(|offset| self.csv.place_of(offset)),
            repeated_header: self.repeated_header.map(|offset| self.csv.place_of(offset)),
            ambiguous_columns,
        })
    }

    fn warning(&self, name: &str, ambiguity: Ambiguity, example: &Example) -> Diagnostic {
        let cause = match ambiguity {
            Ambiguity::Comma => format!(
                "is ambiguous: its comma may mark decimals or thousands, so `{name}` stays text"
            ),
            Ambiguity::PointBesideCommas => format!(
                "is ambiguous: beside decimal commas its point may mark thousands, \
                 so `{name}` stays text"
            ),
            Ambiguity::PointWithSemicolons => {
                "is read with a decimal point, though its point may mark thousands".to_owned()
            }
        };

        let Example { offset, text } = example;
        let help =
            format!("write the numbers as 1250 or 1.25, or give `{name}` a type in `column_types`");
        Diagnostic::warning(format!("`{text}` {cause}"))
            .at(self.csv.place_of(*offset))
            .help(help)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::tests::{with_place, with_seed};

    fn survey(content: &str, delimiter: Option<u8>) -> Result<Survey> {
        with_seed(content.as_bytes(), delimiter, Csv::survey)
    }

    #[test]
    fn a_spreadsheets_spare_cells_are_no_columns() {
        let found = survey(" id ,name,,\n1,a,,\n,,,\n2.5,b\n", None).unwrap();
        assert_eq!(
            found.columns,
            [
                ("id".into(), CellType::Float),
                ("name".into(), CellType::Text)
            ]
        );
        assert_eq!(found.rows, 3);
        assert_eq!(found.empty_row.unwrap().line_and_column(), (3, 1));
    }

    #[test]
    fn a_fault_of_shape_names_its_line_and_its_cause() {
        for (content, message) in [
            ("", "s.csv:1: the seed is empty"),
            ("a;b\n", "s.csv:1: the separator here is ';', not ','"),
            ("a,,b\n", "s.csv:1: column 2 of the header has no name"),
            ("a,a\n", "s.csv:1: the header names `a` twice"),
            (
                "a,b\n1,2\n3\n",
                "s.csv:3: this row has 1 cell, but the header has 2",
            ),
            (
                "a,b\n1,2,3\n",
                "s.csv:2: this row has 3 cells, but the header has 2",
            ),
            (
                "a\n1,\n",
                "s.csv:2: this row has 2 cells, but the header has 1",
            ),
        ] {
            assert_eq!(with_place(&survey(content, None).unwrap_err()), message);
        }
    }

    #[test]
    fn ambiguous_numbers_get_a_warning_and_may_stay_text() {
        let types = |found: &Survey| found.columns.iter().map(|it| it.1).collect::<Vec<_>>();

        let with_commas = survey("a;b;c\n1,5;1.250;1.25\n", Some(b';')).unwrap();
        assert_eq!(
            types(&with_commas),
            [CellType::Text, CellType::Text, CellType::Float]
        );
        assert_eq!(with_commas.ambiguous_columns.len(), 2);

        let with_points = survey("a;b\n1.250;1\n", Some(b';')).unwrap();
        assert_eq!(types(&with_points), [CellType::Float, CellType::Integer]);
        let (_, warning) = &with_points.ambiguous_columns[0];
        assert!(with_place(warning).starts_with("s.csv:2: `1.250` is read"));
    }
}
