//! Black boxes, the command line and the statistical claims.

mod alignment;
mod claims;
mod cluster;
mod command_line;
mod counting;
mod fixture;
mod help;
mod promise;
mod protocol;
mod sampling;
mod saved;
