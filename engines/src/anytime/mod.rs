//! Good models at once, without proofs: greedy construction, then local search.
