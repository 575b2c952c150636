//! The settings that a sweep tries.

use cairn_core::{Error, Result, excerpt, require};
use cairn_io::files;
use cairn_run::Overrides;

const MAX_VARIANTS: usize = 1000;

/// Some settings, each as `KEY=VALUE`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant(Vec<String>);

impl Variant {
    /// Every combination of the values in `KEY=A,B,...` or, `one_at_a_time`, the unchanged
    /// settings and then each value alone.
    pub fn all(axes: &[String], one_at_a_time: bool) -> Result<Vec<Self>> {
        let mut variants = vec![Self::default()];
        for axis in axes {
            let assignments = assignments(axis)?;
            require!(
                one_at_a_time || variants.len() * assignments.len() <= MAX_VARIANTS,
                "a sweep has at most {MAX_VARIANTS} combinations; --one-at-a-time makes fewer"
            );
            let with = |base: &Self| -> Vec<Self> {
                assignments
                    .iter()
                    .map(|one| Self([&base.0[..], std::slice::from_ref(one)].concat()))
                    .collect()
            };
            match one_at_a_time {
                true => variants.extend(with(&Self::default())),
                false => variants = variants.iter().flat_map(with).collect(),
            }
        }
        let mut names: Vec<String> = variants.iter().map(Self::folder_name).collect();
        names.sort();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::input(format!("--vary gives {} twice", pair[0]))),
            None => Ok(variants),
        }
    }

    pub fn name(&self) -> String {
        if self.0.is_empty() { String::from("base") } else { self.0.join(" ") }
    }

    pub fn folder_name(&self) -> String {
        files::slug(&self.name().to_lowercase())
    }

    pub fn overrides(&self) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        self.0.iter().try_for_each(|assignment| overrides.assign(assignment, "--vary"))?;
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
    let assignment =
        |value: &str| (!value.is_empty()).then(|| format!("{key}={value}")).ok_or_else(malformed);
    values.map(str::trim).map(assignment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(axes: &[&str], one_at_a_time: bool) -> Result<Vec<String>> {
        let axes: Vec<String> = axes.iter().map(|&axis| axis.into()).collect();
        Ok(Variant::all(&axes, one_at_a_time)?.iter().map(Variant::name).collect())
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
