//! Finding the model that a path stands for.

use std::path::{Path, PathBuf};

use cairn_core::{Error, ErrorKind, Result, nearest, require};
use cairn_io::files;

/// A run folder's newest model.
pub const NEWEST_MODEL: &str = "model.safetensors";

pub fn model_file(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    if path.is_dir() {
        let newest = path.join(NEWEST_MODEL);
        require!(newest.exists(), "{shown} is not a run folder: it has no {NEWEST_MODEL}");
        return Ok(newest);
    }
    if path.exists() || path == Path::new("-") {
        return Ok(path.to_owned());
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let neighbours = files::names_in(&Path::new(".").join(folder));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = nearest(&name, &neighbours)
        .map(|name| format!("; the nearest name there is {}", folder.join(name).display()));
    let message =
        format!("there is no model file or run folder {shown}{}", hint.unwrap_or_default());
    Err(Error::new(ErrorKind::NoModel, message))
}
