//! A seed's CSV file: its columns, their types, and its rows, which are read as a stream.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::path::PathBuf;

use jiff::civil;

use crate::diagnostic::{Diagnostic, Result};
use crate::limits;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// What all the values of a column are.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum CellType {
    Integer,
    BigInteger,
    /// More digits than a 64-bit integer or a float keeps.
    Decimal,
    Float,
    Date,
    Timestamp,
    Boolean,
    Text,
}

#[derive(Debug, Clone)]
pub struct Csv {
    pub on_disk: PathBuf,
    /// Its path in messages.
    pub shown: String,
    /// `None` where the project sets none, so that a comma is meant.
    pub delimiter: Option<u8>,
}

#[derive(Debug)]
pub struct Survey {
    pub columns: Vec<(String, CellType)>,
    pub rows: u64,
    /// The first line that has only separators, and is loaded as NULLs.
    pub empty_row: Option<u64>,
    /// The columns whose numbers can be read in two ways, each with its warning.
    pub doubts: Vec<(String, Diagnostic)>,
}

/// `None` for what dbt loads as NULL.
pub fn cell(text: &str) -> Option<&str> {
    let bare = text.trim();
    (!bare.is_empty() && !bare.eq_ignore_ascii_case("null")).then_some(text)
}

impl Csv {
    fn fault(&self, line: u64, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("{}:{line}: {cause}", self.shown))
    }

    fn open(&self) -> Result<impl BufRead + use<>> {
        let unreadable = |error| Diagnostic::io("read", &self.on_disk, error);
        let file = std::fs::File::open(&self.on_disk).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > limits::SEED_BYTES {
            return Err(self.fault(
                1,
                format!("the seed is larger than {} MiB", limits::SEED_BYTES >> 20),
            ));
        }
        Ok(std::io::BufReader::with_capacity(1 << 16, file))
    }

    /// Gives `visit` the header, then each row with its line. Rows of empty cells count only above a row that has a value:
    /// spreadsheets leave them at the end.
    pub fn read(&self, mut visit: impl FnMut(&csv::StringRecord, u64) -> Result<()>) -> Result<()> {
        // A line after the last one shows a quote that was never closed: the quote swallows it.
        const END: &str = "\u{FDD0}";
        let input = self.open()?.chain(&b"\n"[..]).chain(END.as_bytes());
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter.unwrap_or(b','))
            .has_headers(false)
            .flexible(true)
            .from_reader(input);
        let (mut record, mut seen_header) = (csv::StringRecord::new(), false);
        // The first line of those held back, their number and their width.
        let mut held: Option<(u64, u64, usize)> = None;
        loop {
            let line_of =
                |position: Option<&csv::Position>| position.map_or(1, csv::Position::line);
            match reader.read_record(&mut record) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) if error.is_io_error() => {
                    return Err(Diagnostic::io("read", &self.on_disk, error));
                }
                Err(error) => {
                    return Err(self
                        .fault(line_of(error.position()), "the file is not UTF-8")
                        .help("save it as CSV with the UTF-8 encoding"));
                }
            }
            let (line, text) = (line_of(record.position()), record.as_slice());
            if text == END {
                return Ok(());
            } else if text.ends_with(END) {
                return Err(self.fault(line, "a quote opens in this row and is never closed"));
            } else if text.contains(['\0', crate::sql::PLACEHOLDER.0]) {
                return Err(self
                    .fault(line, "the file is not UTF-8 text")
                    .help("save it as CSV with the UTF-8 encoding"));
            }
            // In a seed of one column, `""` is how a NULL is written.
            if !text.trim().is_empty() || seen_header && record.len() == 1 && text.is_empty() {
                if let Some((first, count, width)) = held.take() {
                    let empty = csv::StringRecord::from(vec![""; width]);
                    (first..first + count).try_for_each(|line| visit(&empty, line))?;
                }
                seen_header = true;
                visit(&record, line)?;
            } else if seen_header && record.len() > 1 {
                held.get_or_insert((line, 0, record.len())).1 += 1;
            }
        }
    }

    /// Reads the whole file, so that writing its rows later cannot meet a fault.
    pub fn survey(&self) -> Result<Survey> {
        // Spreadsheets choose another separator where the comma is the decimal mark.
        let comma_may_be_decimal = self.delimiter.is_some_and(|delimiter| delimiter != b',');
        let mut header: Vec<String> = vec![];
        let mut evidence: Vec<Evidence> = vec![];
        let mut rows = 0;
        let mut unnamed = 0;
        let mut empty_row = None;
        self.read(|record, line| {
            if header.is_empty() {
                header = record.iter().map(|name| name.trim().to_owned()).collect();
                unnamed = header.iter().rev().take_while(|name| name.is_empty()).count();
                header.truncate(header.len() - unnamed);
                evidence = vec![Evidence::default(); header.len()];
                return self.check_header(&header, line);
            }
            let blank = record.len() == 1 && record[0].is_empty();
            if blank && header.len() > 1 {
                return Ok(());
            }
            if record.len() < header.len()
                || record.iter().skip(header.len()).any(|extra| !extra.is_empty())
                || record.len() > header.len() + unnamed && header.len() == 1
            {
                let error = self
                    .fault(line, format!("this row has {} cells, but the header has {}", record.len(), header.len()));
                let titled = (rows == 0 || unnamed > 0) && record.len() > header.len();
                return Err(error.help(if titled {
                    "if a title stands above the header, remove it"
                } else {
                    "give every row one cell for each column, and put a value that holds the separator in quotes"
                }));
            }
            rows += 1;
            empty_row = empty_row.or((record.len() > 1 && record.as_slice().is_empty()).then_some(line));
            for (column, text) in evidence.iter_mut().zip(record) {
                column.add(text, line, comma_may_be_decimal);
            }
            Ok(())
        })?;
        if header.is_empty() {
            return Err(self
                .fault(1, "the seed is empty")
                .help("its first row must name its columns"));
        }

        let has_decimal_commas = evidence.iter().any(|column| column.with_comma.is_some());
        let mut survey = Survey {
            columns: vec![],
            rows,
            empty_row,
            doubts: vec![],
        };
        for (name, column) in header.into_iter().zip(&evidence) {
            let (cell_type, warning) = self.judge(&name, column, has_decimal_commas);
            survey
                .doubts
                .extend(warning.map(|warning| (name.clone(), warning)));
            survey.columns.push((name, cell_type));
        }
        Ok(survey)
    }

    /// A column's type, with a warning if its numbers can be read in two ways.
    fn judge(
        &self,
        name: &str,
        column: &Evidence,
        has_decimal_commas: bool,
    ) -> (CellType, Option<Diagnostic>) {
        let found = column.cell_type.unwrap_or(CellType::Integer);
        let warning = |(line, text): &(u64, String), cause: &str| {
            let warning = Diagnostic::warning(format!("{}:{line}: `{text}` {cause}", self.shown));
            let help = format!(
                "write the numbers as 1250 or 1.25, or give `{name}` a type in `column_types`"
            );
            Some(warning.help(help))
        };

        match (&column.with_comma, &column.with_point) {
            _ if found > CellType::Float => (found, None),
            (Some(example), _) => {
                let cause = format!(
                    "is ambiguous: its comma may mark decimals or thousands, so `{name}` stays text"
                );
                (CellType::Text, warning(example, &cause))
            }
            (None, Some(_)) if column.has_decimal_point => (found, None),
            (None, Some(example)) if has_decimal_commas => {
                let cause = format!(
                    "is ambiguous: beside decimal commas its point may mark thousands, so `{name}` stays text"
                );
                (CellType::Text, warning(example, &cause))
            }
            (None, Some(example)) if self.delimiter == Some(b';') => (
                found,
                warning(
                    example,
                    "is read with a decimal point, though its point may mark thousands",
                ),
            ),
            (None, _) => (found, None),
        }
    }

    fn check_header(&self, header: &[String], line: u64) -> Result<()> {
        let expected = self.delimiter.unwrap_or(b',');
        let other = SEPARATORS
            .into_iter()
            .find(|&separator| separator != expected && header[0].contains(char::from(separator)));
        if let Some(other) = other.filter(|_| header.len() == 1).map(char::from) {
            let error = self.fault(
                line,
                format!(
                    "the separator here is {other:?}, not {:?}",
                    char::from(expected)
                ),
            );
            return Err(error.help(format!(
                "set the seed's config `delimiter: \"{}\"`",
                other.escape_default()
            )));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        match header
            .iter()
            .enumerate()
            .find(|(_, name)| name.is_empty() || !seen.insert(*name))
        {
            Some((at, name)) if name.is_empty() => {
                Err(self.fault(line, format!("column {} of the header has no name", at + 1)))
            }
            Some((_, name)) => Err(self.fault(line, format!("the header names `{name}` twice"))),
            None => Ok(()),
        }
    }
}

/// What the cells of a column have shown so far.
#[derive(Debug, Clone, Default)]
struct Evidence {
    cell_type: Option<CellType>,
    /// The first number whose comma may be a decimal mark, as in `1,250` or `1.000,5`, with its line.
    with_comma: Option<(u64, String)>,
    /// The first number whose points may stand between thousands, as in `1.250`, with its line.
    with_point: Option<(u64, String)>,
    /// Whether some point can only be a decimal mark, as in `1.25`.
    has_decimal_point: bool,
}

impl Evidence {
    fn add(&mut self, text: &str, line: u64, comma_may_be_decimal: bool) {
        if self.cell_type == Some(CellType::Text) && !comma_may_be_decimal {
            return;
        }
        let Some(text) = cell(text) else { return };
        let digits = text.trim_matches(|c: char| c.is_whitespace() || "+-$€£%".contains(c));

        let found = if comma_may_be_decimal && may_have_decimal_comma(digits) {
            self.with_comma
                .get_or_insert_with(|| (line, text.trim().to_owned()));
            CellType::Float
        } else {
            type_of(text)
        };
        if comma_may_be_decimal && digits.contains('.') {
            if is_in_thousands(digits, '.') {
                self.with_point
                    .get_or_insert_with(|| (line, text.trim().to_owned()));
            } else {
                self.has_decimal_point = true;
            }
        }
        self.cell_type = Some(self.cell_type.map_or(found, |known| wider(known, found)));
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_thousands(number: &str, mark: char) -> bool {
    let mut groups = number.split(mark);
    groups
        .next()
        .is_some_and(|first| is_digits(first) && first.len() <= 3 && !first.starts_with('0'))
        && groups.all(|group| is_digits(group) && group.len() == 3)
}

fn may_have_decimal_comma(number: &str) -> bool {
    let Some((whole, fraction)) = number.split_once(',') else {
        return false;
    };
    is_digits(fraction)
        && (is_digits(whole) || is_in_thousands(whole, '.') || is_in_thousands(whole, ' '))
}

fn wider(a: CellType, b: CellType) -> CellType {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    match (low, high) {
        (CellType::BigInteger | CellType::Decimal, CellType::Float) => CellType::Decimal,
        _ if low == high || high <= CellType::Float => high,
        _ => CellType::Text,
    }
}

/// A number without the marks that dbt reads past: `$`, `€`, `£`, `%`, `+`, and commas between thousands.
pub fn bare_number(text: &str) -> Cow<'_, str> {
    /// From this length, what follows a `+` is a telephone number.
    const TELEPHONE_DIGITS: usize = 10;
    if !text.contains(['$', '€', '£', '%', '+', ',']) {
        return text.into();
    }
    let (sign, rest) = text
        .strip_prefix('-')
        .map_or(("", text), |rest| ("-", rest));
    let rest = rest
        .strip_prefix('+')
        .filter(|digits| digits.len() < TELEPHONE_DIGITS)
        .unwrap_or(rest);
    let rest = rest.trim_matches(['$', '€', '£', '%']);
    let mut groups = rest.split('.').next().unwrap_or_default().split(',');
    let in_thousands = !rest.contains(',')
        || groups
            .next()
            .is_some_and(|first| (1..=3).contains(&first.len()))
            && groups.all(|group| group.len() == 3)
            && rest.rfind(',') < rest.find('.').or(Some(usize::MAX));
    let is_number = in_thousands
        && rest
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    if is_number {
        format!("{sign}{}", rest.replace(',', "")).into()
    } else {
        text.into()
    }
}

fn type_of(text: &str) -> CellType {
    const FLOAT_DIGITS: usize = 17;
    let text = &*bare_number(text.trim());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_code =
        unsigned.starts_with('0') && unsigned[1..].starts_with(|c: char| c.is_ascii_digit());
    if !is_code && unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        // As in dbt, `1.0` is a whole number.
        let whole = text
            .split_once('.')
            .filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'))
            .map_or(text, |(whole, _)| whole);
        if let Ok(number) = whole.parse::<i64>() {
            return if i32::try_from(number).is_ok() {
                CellType::Integer
            } else {
                CellType::BigInteger
            };
        } else if text.parse::<f64>().is_ok_and(f64::is_finite) {
            let digits = unsigned
                .split(['e', 'E'])
                .next()
                .unwrap_or("")
                .trim_matches(['0', '.'])
                .bytes()
                .filter(u8::is_ascii_digit)
                .count();
            return if digits > FLOAT_DIGITS || !text.contains(['.', 'e', 'E']) {
                CellType::Decimal
            } else {
                CellType::Float
            };
        }
    }
    match moment(text) {
        Some((_, None)) => CellType::Date,
        Some(_) => CellType::Timestamp,
        None if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") => {
            CellType::Boolean
        }
        None => CellType::Text,
    }
}

/// A date with its time of day, in the forms that dbt takes for one. A time with an offset becomes UTC.
pub fn moment(text: &str) -> Option<(civil::Date, Option<civil::Time>)> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Ok(date) = civil::Date::strptime("%Y-%m-%d", text) {
        return Some((date, None));
    }
    let at = match text.contains('T') {
        true => text
            .parse::<jiff::Timestamp>()
            .map(|at| jiff::tz::Offset::UTC.to_datetime(at))
            .or_else(|_| text.parse()),
        false => civil::DateTime::strptime("%Y-%m-%d %H:%M:%S", text),
    };
    at.ok().map(|at| (at.date(), Some(at.time())))
}
