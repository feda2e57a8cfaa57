//! Views of a model for other programs.
