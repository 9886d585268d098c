//! The Go adapter, through the language trait, with the real toolchain and the real sandbox.

mod fixture;
mod index;
