//! Tests of the real binary: its commands, and its server with a real database. One crate, so it links once.

mod access;
mod accounts;
mod api;
mod cases;
mod cli;
mod evolving;
mod faults;
mod growing;
mod harness;
mod merge_requests;
mod model;
mod openid;
mod operation;
mod pages;
mod questions;
mod releases;
mod repositories;
mod revisions;
mod roles;
mod runs;
mod sync;
mod teamwork;
mod workbench;
mod write;
