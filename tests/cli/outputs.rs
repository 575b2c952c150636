//! No command writes over a file that is not its own kind of output.
