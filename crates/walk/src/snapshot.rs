//! A walk's file. It is written and read as a stream, since it may be as large as memory.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use cairn_core::{Error, Result, require};
use cairn_io::files;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::key::Key;

const MAGIC: [u8; 8] = *b"cairnwlk";
const VERSION: u32 = 1;
/// The CRC-32 of any bytes that end in their own.
const RESIDUE: u32 = 0x2144_df1c;

/// What the file begins with. `subject` says which walk it is.
type Header = ([u8; 8], u32, Key);

pub fn save(path: &Path, subject: Key, content: &impl Serialize) -> Result<()> {
    files::create_folder(path.parent().unwrap_or(path))?;
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let write = || -> io::Result<()> {
        let file =
            File::options().read(true).write(true).create(true).truncate(true).open(&partial)?;
        let header: Header = (MAGIC, VERSION, subject);
        let buffer = postcard::to_io(&(header, content), BufWriter::new(&file));
        buffer.map_err(io::Error::other)?.flush()?;
        let sum = checksum(&file)?;
        (&file).write_all(&sum.to_le_bytes())?;
        fs::rename(&partial, path)
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&partial);
        Error::writing(path, cause)
    })
}

/// `None` if a crash has damaged it. It fails if the file is anything but this walk's.
pub fn load<T: DeserializeOwned>(path: &Path, subject: Key) -> Result<Option<T>> {
    let failed = |cause: io::Error| Error::reading(path, &cause);
    let mut file = File::open(path).map_err(failed)?;
    let is_whole = checksum(&file).map_err(failed)? == RESIDUE;
    let is_empty = file.stream_position().map_err(failed)? == 0;
    file.rewind().map_err(failed)?;
    let mut reader = BufReader::new(file);
    let header = read::<Header>(&mut reader);
    require!(
        is_empty || header == Some((MAGIC, VERSION, subject)),
        FolderTaken: "{} holds other work, and Cairn will not overwrite it",
        path.display()
    );
    Ok(if is_whole { read(&mut reader) } else { None })
}

fn read<T: DeserializeOwned>(reader: impl Read) -> Option<T> {
    postcard::from_io((reader, &mut [0; 16])).ok().map(|(value, _)| value)
}

/// Of the whole file, whose cursor it leaves at the end.
fn checksum(mut file: &File) -> io::Result<u32> {
    file.rewind()?;
    let (mut reader, mut hasher) = (BufReader::new(file), crc32fast::Hasher::new());
    loop {
        let bytes = reader.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hasher.finalize());
        }
        hasher.update(bytes);
        reader.consume(length);
    }
}
