//! The models that `cairn-models` has no room for, since a published crate may hold only 10 MB.

/// Each game's name, and its model's file.
pub const FILES: [(&str, &[u8]); 5] = [
    ("wari", include_bytes!("wari.safetensors")),
    ("pallanguzhi", include_bytes!("pallanguzhi.safetensors")),
    ("congkak", include_bytes!("congkak.safetensors")),
    ("halusa", include_bytes!("halusa.safetensors")),
    ("chisolo", include_bytes!("chisolo.safetensors")),
];
