//! Cairn for Python.
