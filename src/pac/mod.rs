//! How many samples a guarantee needs, and which guarantee the samples support.
