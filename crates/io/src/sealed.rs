//! The envelope of every binary file but models: a kind, a version, a checksum, then the content.

use cairn_core::{Error, Result, require};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// One kind of sealed file.
pub struct Format {
    pub magic: &'static [u8; 8],
    pub version: u32,
}

impl Format {
    pub const HEADER_BYTES: usize = 16;

    /// The bytes that precede `content` in its file.
    fn header(&self, content: &[u8]) -> Vec<u8> {
        self.labelled_header("", content)
    }

    /// A header whose checksum also covers a `label` that the file does not hold.
    pub fn labelled_header(&self, label: &str, content: &[u8]) -> Vec<u8> {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(label.as_bytes());
        hasher.update(content);
        [self.magic.as_slice(), &self.version.to_le_bytes(), &hasher.finalize().to_le_bytes()]
            .concat()
    }

    /// The content of a file, if it is whole and of this kind and version.
    pub fn content<'a>(&self, file: &'a [u8]) -> Result<&'a [u8]> {
        require!(file.len() >= Self::HEADER_BYTES, "it is cut short");
        let (header, content) = file.split_at(Self::HEADER_BYTES);
        require!(header.starts_with(self.magic), "it is another kind of file");
        let version = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
        require!(
            version == self.version,
            "it has format version {version}, and this Cairn reads version {}",
            self.version
        );
        require!(header == self.header(content), "its checksum does not match");
        Ok(content)
    }

    pub fn seal<T: Serialize>(&self, value: &T) -> Vec<u8> {
        self.envelop(&postcard::to_stdvec(value).expect("plain data always serialises"))
    }

    pub fn envelop(&self, content: &[u8]) -> Vec<u8> {
        [&self.header(content), content].concat()
    }

    pub fn open<T: DeserializeOwned>(&self, file: &[u8]) -> Result<T> {
        postcard::from_bytes(self.content(file)?)
            .map_err(|cause| Error::input(format!("its content is malformed: {cause}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flipped_bit_and_every_cut_is_noticed() {
        let format = Format { magic: b"testfile", version: 1 };
        let file = format.seal(&vec![1u32, 500, 70_000]);
        assert_eq!(format.open::<Vec<u32>>(&file).unwrap(), [1, 500, 70_000]);
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(format.open::<Vec<u32>>(&damaged).is_err());
            assert!(format.open::<Vec<u32>>(&file[..bit / 8]).is_err());
        }
    }
}
