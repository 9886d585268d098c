//! Reads Chinese, by its function words and by what each document itself defines. There is no dictionary.

pub mod filter;
pub mod layout;
