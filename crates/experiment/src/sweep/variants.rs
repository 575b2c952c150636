//! The settings that a sweep tries.

use std::path::Path;

use cairn_core::{Error, Result, excerpt, require};
use cairn_io::files;
use cairn_run::Overrides;

use crate::presets::method;

const MAX_VARIANTS: usize = 1000;

/// Reads a settings file.
type Reader<'a> = &'a dyn Fn(&Path) -> Result<Overrides>;

#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// A preset or a settings file, with its name.
    method: Option<(String, Overrides)>,
    /// Each as `KEY=VALUE`.
    assignments: Vec<String>,
}

impl Variant {
    /// For each method, every combination of the values in `KEY=A,B,...` or, `one_at_a_time`, the
    /// unchanged settings and then each value alone.
    pub fn all(
        methods: &[String],
        read: Reader<'_>,
        axes: &[String],
        one_at_a_time: bool,
    ) -> Result<Vec<Self>> {
        let mut bases: Vec<Self> =
            methods.iter().map(|name| Self::of_method(name, read)).collect::<Result<_>>()?;
        bases.resize_with(bases.len().max(1), Self::default);
        let mut variants = bases.clone();
        for axis in axes {
            let assignments = assignments(axis)?;
            require!(
                one_at_a_time || variants.len() * assignments.len() <= MAX_VARIANTS,
                "a sweep has at most {MAX_VARIANTS} combinations; --one-at-a-time makes fewer"
            );
            let varied = |base: &Self| -> Vec<Self> {
                assignments.iter().map(|one| base.with(one)).collect()
            };
            match one_at_a_time {
                true => variants.extend(bases.iter().flat_map(varied)),
                false => variants = variants.iter().flat_map(varied).collect(),
            }
        }
        let mut names: Vec<String> = variants.iter().map(Self::folder_name).collect();
        names.sort();
        for pair in names.windows(2) {
            require!(pair[0] != pair[1], "the sweep has {} twice", pair[0]);
        }
        Ok(variants)
    }

    fn of_method(name: &str, read: Reader<'_>) -> Result<Self> {
        let path = Path::new(name);
        let settings = if path.extension().is_some() { read(path)? } else { method(name)? };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { method: Some((name, settings)), assignments: Vec::new() })
    }

    fn with(&self, assignment: &str) -> Self {
        let mut variant = self.clone();
        variant.assignments.push(assignment.to_owned());
        variant
    }

    pub fn name(&self) -> String {
        let mut words = self.assignments.clone();
        if let Some((name, _)) = &self.method {
            words.insert(0, name.clone());
        }
        if words.is_empty() { String::from("base") } else { words.join(" ") }
    }

    /// What a slug would drop gets a checksum, so that `1e-3` and `1e+3` stay apart.
    pub fn folder_name(&self) -> String {
        let name = self.name().to_lowercase();
        let slug = files::slug(&name);
        let is_lossless = name.is_ascii() && !name.contains('+') && !name.contains("=-");
        if is_lossless { slug } else { format!("{slug}-{:08x}", crc32fast::hash(name.as_bytes())) }
    }

    /// The settings that it varies.
    pub fn keys(&self) -> Vec<String> {
        self.varied().iter().flat_map(Overrides::keys).map(String::from).collect()
    }

    fn varied(&self) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        for assignment in &self.assignments {
            overrides.assign(assignment, "--vary")?;
        }
        Ok(overrides)
    }

    /// Its method, then what all the runs share, then the values that it varies.
    pub fn around(&self, shared: &Overrides, game: &str) -> Result<Overrides> {
        let (name, mut overrides) = self.method.clone().unwrap_or_default();
        if let Some(named) = overrides.take_game() {
            require!(named == game, "{name} has settings for {named}, not for {game}");
        }
        overrides.extend(shared);
        overrides.extend(&self.varied()?);
        Ok(overrides)
    }
}

/// Splits at the commas that are outside square brackets, so that a list is one value.
fn assignments(axis: &str) -> Result<Vec<String>> {
    let malformed = || {
        Error::input(format!(
            "--vary takes KEY=A,B, as in net.width=128,256, not `{}`",
            excerpt(axis)
        ))
    };
    let (key, values) = axis.split_once('=').ok_or_else(malformed)?;
    let key = key.trim().to_lowercase();
    require!(
        key != "seed" && key != "game",
        "--vary cannot change the {key}; seeds are set by --seeds"
    );
    let mut depth = 0;
    let values = values.split(|c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    });
    let mut assignments = Vec::new();
    for value in values.map(str::trim) {
        if value.is_empty() {
            return Err(malformed());
        }
        assignments.push(format!("{key}={value}"));
    }
    Ok(assignments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(axes: &[&str], one_at_a_time: bool) -> Result<Vec<String>> {
        let axes: Vec<String> = axes.iter().map(|&axis| axis.into()).collect();
        Ok(Variant::all(&[], &Overrides::from_file, &axes, one_at_a_time)?
            .iter()
            .map(Variant::name)
            .collect())
    }

    #[test]
    fn values_that_differ_in_a_sign_get_folders_of_their_own() {
        assert_eq!(names(&["a=1e-3,1e+3,3,-3"], false).unwrap().len(), 4);
    }

    #[test]
    fn values_are_crossed_or_tried_alone_and_a_list_is_one_value() {
        let axes = ["a=1, 2", "b=[2],[10,6]"];
        assert_eq!(
            names(&axes, false).unwrap(),
            ["a=1 b=[2]", "a=1 b=[10,6]", "a=2 b=[2]", "a=2 b=[10,6]"]
        );
        assert_eq!(names(&axes, true).unwrap(), ["base", "a=1", "a=2", "b=[2]", "b=[10,6]"]);
        assert!(
            ["a", "a=1,,2", "a=1,1", "seed=1,2"].iter().all(|axis| names(&[axis], false).is_err())
        );
    }
}
