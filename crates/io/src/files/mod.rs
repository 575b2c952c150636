//! Reading what people saved, and writing so that a crash leaves the old file or the new one.

pub mod faults;
mod input;
mod lock;
mod output;
mod write;

pub use encoding_rs::{Encoding, UTF_8};

pub use self::input::{decode, read_bytes, read_line, read_text, read_text_in};
pub use self::lock::{IfBusy, Lock};
pub use self::output::{Output, OutputKind, open_folder};
pub use self::write::{
    append, append_lazily, create_folder, is_partial, names_in, remove_partials, slug, sync,
    write_atomically, write_durably, write_parts_atomically,
};
