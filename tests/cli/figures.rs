//! Figures that say what they were measured on.
