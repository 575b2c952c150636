//! CSV files: written plainly, and read as spreadsheets leave them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use cairn_core::{Error, Result, excerpt, require};
use csv::{QuoteStyle, ReaderBuilder, StringRecord, Trim, WriterBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::numbers::Decimal;

/// The header is looked for in this many lines, since people put titles above it.
const HEADER_SEARCH: usize = 20;

/// Rows as CSV text, with or without the header.
pub fn to_csv<T: Serialize>(rows: impl IntoIterator<Item = T>, with_header: bool) -> Vec<u8> {
    let rows: Vec<T> = rows.into_iter().collect();
    let write = |quotes: QuoteStyle| -> Vec<u8> {
        let mut writer = WriterBuilder::new()
            .has_headers(with_header)
            .quote_style(quotes)
            .from_writer(Vec::new());
        rows.iter().for_each(|row| writer.serialize(row).expect("rows are flat records"));
        writer.into_inner().expect("writing to memory cannot fail")
    };
    let text = write(QuoteStyle::Necessary);
    // Some spreadsheets part cells at these too.
    if text.contains(&b';') || text.contains(&b'\t') { write(QuoteStyle::NonNumeric) } else { text }
}

/// Streams the rows of a file that is still as [`to_csv`] wrote it under `header`.
pub fn read_as_written<T: DeserializeOwned>(path: &Path, header: &[u8]) -> Option<Vec<T>> {
    let mut file = BufReader::new(File::open(path).ok()?);
    file.fill_buf().ok()?.starts_with(header).then_some(())?;
    csv::Reader::from_reader(file).into_deserialize().collect::<csv::Result<_>>().ok()
}

/// A name that a spreadsheet will show rather than run as a formula, wherever it parts cells.
pub fn as_text(name: &str) -> String {
    let inert = |part: &str| -> String {
        let is_formula =
            part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '\t', '\r']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    name.split_inclusive([';', '\t']).map(inert).collect()
}

/// Whether text is a `#` comment, and not a spreadsheet's error such as `#N/A` or `#REF!`.
pub fn is_comment(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('#') else { return false };
    let cell = rest.split([',', ';', '\t', '"']).next().unwrap_or_default().trim_end();
    let is_error = cell.trim_start_matches(['¡', '¿']).starts_with(char::is_uppercase)
        && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    !is_error
}

/// The rows that are not blank, each with its line.
fn records(text: &str, delimiter: u8) -> Vec<(u64, StringRecord)> {
    // CSV itself takes a quote that follows a space for part of the cell.
    let mut tight = String::with_capacity(text.len());
    for piece in text.split_inclusive('"') {
        match piece.strip_suffix('"').map(|before| before.trim_end_matches(' ')) {
            Some(before) if before.ends_with(char::from(delimiter)) => tight.extend([before, "\""]),
            _ => tight.push_str(piece),
        }
    }
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Text in memory, with rows of any length, cannot fail to be read.
    let rows = builder.from_reader(tight.as_bytes()).into_records().map_while(Result::ok);
    let rows = rows.filter(|row| row.iter().any(|cell| !cell.is_empty()));
    // A row's position is where the one before it ended, so blank lines are counted here.
    let line = |at: &csv::Position| {
        at.line()
            + tight.as_bytes()[at.byte() as usize..]
                .iter()
                .take_while(|&&byte| byte == b'\n')
                .count() as u64
    };
    rows.map(|row| (row.position().map_or(0, line), row)).collect()
}

/// The rows of a CSV file that has a known column.
pub struct CsvTable {
    /// In lower case, with underscores for spaces.
    pub header: StringRecord,
    /// Each row that is not blank, with its line number.
    pub rows: Vec<(u64, StringRecord)>,
    delimiter: u8,
}

impl CsvTable {
    /// `None` if no line near the top names all the `columns`.
    pub fn find(text: &str, columns: &[&str]) -> Result<Option<Self>> {
        let top: Vec<&str> = text.split_inclusive('\n').take(HEADER_SEARCH).collect();
        let header_in = |line: &str| -> Option<(StringRecord, u8)> {
            line.to_lowercase().find(columns[0])?;
            b",;\t".iter().find_map(|&delimiter| {
                let names = records(line, delimiter).into_iter().next()?.1;
                let header: StringRecord =
                    names.iter().map(|name| name.to_lowercase().replace([' ', '-'], "_")).collect();
                columns
                    .iter()
                    .all(|column| header.iter().any(|name| name == *column))
                    .then_some((header, delimiter))
            })
        };
        let filled =
            top.iter().enumerate().filter(|(_, line)| line.contains(char::is_alphanumeric));
        let headers = filled.map(|(index, line)| Some((index, header_in(line)?)));
        // A title may name a column too, so the last of several such lines together is the header.
        let Some((index, (header, delimiter))) =
            headers.skip_while(Option::is_none).map_while(|found| found).last()
        else {
            return Ok(None);
        };
        let body = &text[top[..=index].iter().map(|line| line.len()).sum()..];
        let mut rows = records(body, delimiter);
        rows.iter_mut().for_each(|(line, _)| *line += index as u64 + 1);
        if let Some((line, last)) = rows.last() {
            let has_swallowed_rows =
                last.iter().any(|cell| cell.contains('\n')) && body.matches('"').count() % 2 == 1;
            require!(!has_swallowed_rows, "line {line} opens a quote that is never closed");
        }
        Ok(Some(Self { header, rows, delimiter }))
    }

    /// The cells of one column, each with its line. Rows that begin with a comment are left out.
    pub fn column(&self, name: &str) -> Result<Vec<(u64, String)>> {
        let columns: Vec<usize> =
            (0..self.header.len()).filter(|&index| &self.header[index] == name).collect();
        require!(columns.len() == 1, "there are {} columns called `{name}`", columns.len());
        let is_alone = self.header.iter().filter(|name| !name.is_empty()).count() == 1;
        let cell = |(line, row): &(u64, StringRecord)| -> Result<(u64, String)> {
            let filled = row
                .iter()
                .collect::<Vec<&str>>()
                .iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1);
            // Under a lone header, the commas of an unquoted Nim position are not separators.
            require!(
                is_alone || filled <= self.header.len(),
                "line {line} has {filled} cells under a header of {}; put quotes round a cell \
                 that has commas",
                self.header.len()
            );
            let end = if is_alone { filled } else { columns[0] + 1 };
            Ok((*line, row.iter().take(end).skip(columns[0]).collect::<Vec<&str>>().join(",")))
        };
        self.rows.iter().filter(|(_, row)| !is_comment(&row[0])).map(cell).collect()
    }

    /// The cell of a row in the first of these columns that the table has, if the row reaches it.
    pub fn cell(&self, line: u64, names: &[&str]) -> Option<&str> {
        let column =
            names.iter().find_map(|name| self.header.iter().position(|own| own == *name))?;
        self.rows[self.rows.binary_search_by_key(&line, |(line, _)| *line).ok()?].1.get(column)
    }

    /// Reads rows of `T` from text that has the `required` columns. A last line that was cut off
    /// is dropped.
    pub fn parse<T: DeserializeOwned>(text: &str, required: &[&str]) -> Result<Vec<T>> {
        if text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let Some(table) = Self::find(text, required)? else {
            let is_found = |count: &usize| {
                Self::find(text, &required[..*count]).is_ok_and(|table| table.is_some())
            };
            let missing = required[(1..required.len()).take_while(is_found).count()];
            return Err(Error::input(format!("there is no `{missing}` column")));
        };
        let decimal = match Decimal::of(table.rows.iter().flat_map(|(_, row)| row)) {
            // Spreadsheets part fields with semicolons where they write decimal commas.
            Decimal::Unknown if table.delimiter == b';' => Decimal::Both,
            decimal => decimal,
        };
        let mut rows = Vec::with_capacity(table.rows.len());
        for (index, (line, record)) in table.rows.iter().enumerate() {
            let may_be_torn = index + 1 == table.rows.len() && !text.ends_with('\n');
            match table.parse_row(record, decimal) {
                Ok(_) if may_be_torn && record.len() < table.header.len() => {}
                Ok(row) => rows.push(row),
                Err(_) if may_be_torn => {}
                Err(cause) => return Err(Error::input(format!("line {line}: {cause}"))),
            }
        }
        Ok(rows)
    }

    fn parse_row<T: DeserializeOwned>(
        &self,
        record: &StringRecord,
        decimal: Decimal,
    ) -> Result<T, String> {
        let columns = self.header.len();
        if record.iter().skip(columns).any(|cell| !cell.is_empty()) {
            return Err(format!("it has {} cells under a header of {columns}", record.len()));
        }
        let parse =
            |record: &StringRecord| -> csv::Result<T> { record.deserialize(Some(&self.header)) };
        if decimal != Decimal::Comma
            && let Ok(row) = parse(record)
        {
            return Ok(row);
        }
        // Spreadsheets may drop the empty cells at the end of a row.
        let cells = record.iter().chain(std::iter::repeat("")).take(columns);
        let parsed = parse(&cells.map(|cell| decimal.plain(cell)).collect::<Result<_, _>>()?);
        parsed.map_err(|error| match error.kind() {
            csv::ErrorKind::Deserialize { err, .. } => {
                match err.field().map(|field| field as usize) {
                    Some(field) => {
                        let (name, value) = (
                            self.header.get(field).unwrap_or_default(),
                            record.get(field).unwrap_or_default(),
                        );
                        format!("`{}` is not a valid {name}: {}", excerpt(value), err.kind())
                    }
                    None => err.kind().to_string(),
                }
            }
            _ => error.to_string(),
        })
    }
}
