//! The strength check: small changes to the code, and the requirements whose tests notice them.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, RequirementId};

/// One change to a focal function, or to a function or constant that it uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mutant {
    /// The focal function.
    pub function: FunctionId,
    pub file: String,
    pub line: u32,
    /// The line as it is, and as it was changed.
    pub before: String,
    pub after: String,
    /// Those with a case that passes on the real code and fails on this.
    pub noticed_by: Vec<RequirementId>,
}

/// How many of the changes to its functions a requirement's own tests noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Strength {
    pub noticed: usize,
    pub tried: usize,
}

impl std::fmt::Display for Strength {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "noticed {} of {}", self.noticed, crate::counted(self.tried, "change"))
    }
}
