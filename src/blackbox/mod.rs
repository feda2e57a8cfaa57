//! Drawing inputs, asking a black box for their labels, and keeping its answers.
