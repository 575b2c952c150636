//! Declaring a setting once: its type, its default, the values that it may take and its meaning.

/// What a setting accepts, beyond its type. In a list, it applies to each item.
#[derive(Clone, Copy, Debug)]
pub enum Allowed {
    Between(f64, f64),
    OneOf(&'static [&'static str]),
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Within its section.
    pub key: &'static str,
    pub allowed: Allowed,
    pub meaning: &'static str,
}

/// Declares a section of the settings: a struct, its `Default` and its `SETTINGS`.
///
/// A field's comment is its meaning in the manual.
#[macro_export]
macro_rules! config {
    ($(#[$attribute:meta])* pub struct $name:ident {$(
        $(#[doc = $meaning:literal])+
        $field:ident: $type:ty = $default:expr, $allowed:expr;
    )*}) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub struct $name {$(
            $(#[doc = $meaning])+
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            pub const SETTINGS: &[$crate::Setting] = {
                use $crate::Allowed::*;
                &[$($crate::Setting {
                    key: stringify!($field),
                    allowed: $allowed,
                    meaning: concat!($($meaning),+).trim_ascii(),
                }),*]
            };
        }
    };
}
