//! The report: everything that a run found, enough by itself to apply and draw its models.
