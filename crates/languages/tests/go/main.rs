//! The Go adapter, through the language trait, with the real toolchain and the real sandbox.

mod fixture;
mod index;
mod kept;
mod mistakes;
mod plans;
mod prepare;
mod probes;
mod rendering;
mod verdicts;
