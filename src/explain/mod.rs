//! The main job, from a spec to a report.
