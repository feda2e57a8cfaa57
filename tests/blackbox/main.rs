//! Black boxes, the command line and the statistical claims.

mod command_line;
mod counting;
mod fixture;
mod promise;
mod protocol;
mod sampling;
mod saved;
