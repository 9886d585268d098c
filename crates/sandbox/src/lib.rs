//! Runs untrusted code with limits and without a network.

/// How a repository's code is kept from the rest of the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    #[default]
    Sandboxed,
    /// Limits still hold, but the code sees what the user sees.
    None,
}
