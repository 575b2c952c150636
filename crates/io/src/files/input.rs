//! Reading what people saved or type.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use cairn_core::{Error, Result, require};
use encoding_rs::{Encoding, UTF_8};

/// The largest file of any kind that is read whole.
const MAX_FILE_MIB: u64 = 256;
const MAX_LINE_MIB: usize = 16;

/// The bytes of a file, or of standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (limit, failed) = (MAX_FILE_MIB << 20, |cause: io::Error| Error::reading(path, &cause));
    let (source, declared): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        (Box::new(file), length)
    };
    let mut bytes = Vec::new();
    if declared <= limit {
        source.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    }
    let length = declared.max(bytes.len() as u64);
    require!(length <= limit, "{} is over the limit of {MAX_FILE_MIB} MiB", path.display());
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String> {
    read_text_in(path, UTF_8)
}

pub fn read_text_in(path: &Path, encoding: &'static Encoding) -> Result<String> {
    decode(&read_bytes(path)?, encoding).map_err(|error| error.within(path.display()))
}

/// Text in `encoding`, or in the one that its byte-order mark names, with its lines ended by `\n`.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    require!(
        !bytes.starts_with(b"PK\x03\x04"),
        "this is a workbook or an archive; save it as CSV or text"
    );
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    // A power cut can leave zeros where a file was growing.
    let text = text.trim_end_matches('\0').replace("\r\n", "\n").replace('\r', "\n");
    let is_blanked = text.is_empty() && bytes.last() == Some(&0);
    require!(
        !is_malformed && !is_blanked && !text.contains('\0'),
        Encoding: "this is not text in {}, nor in UTF-16 with a byte-order mark; save it as UTF-8",
        encoding.name()
    );
    let too_long = text.lines().position(|line| line.len() > MAX_LINE_MIB << 20);
    too_long.map_or(Ok(text), |index| Err(long_line().within(format_args!("line {}", index + 1))))
}

fn long_line() -> Error {
    Error::input(format!("a line is over the limit of {MAX_LINE_MIB} MiB"))
}

/// The next line of standard input without the spaces round it, or `None` at its end.
pub fn read_line() -> Result<Option<String>> {
    let (mut line, limit) = (Vec::new(), MAX_LINE_MIB << 20);
    // A terminal that has gone is the end of the input too.
    let length =
        io::stdin().lock().take(limit as u64 + 1).read_until(b'\n', &mut line).unwrap_or(0);
    if length > limit {
        return Err(long_line());
    }
    let text = String::from_utf8_lossy(&line);
    Ok((length > 0).then(|| text.trim_start_matches('\u{feff}').trim().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for text in ["\u{feff}68х\r\n1\r\n", "\u{feff}68х\r1\r"] {
            for bytes in [text.into(), utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)]
            {
                assert_eq!(decode(&bytes, UTF_8).unwrap(), "68х\n1\n");
            }
        }
        let unmarked = utf16("68", u16::to_be_bytes);
        for bytes in [b"\x7fELF\x02\0\0\x01".as_slice(), &[0; 9], b"68\xf5", &unmarked] {
            assert_eq!(decode(bytes, UTF_8).unwrap_err().kind(), cairn_core::ErrorKind::Encoding);
        }
        assert_eq!(decode(b"68\xf5", encoding_rs::WINDOWS_1251).unwrap(), "68х");
    }
}
