//! Identifiers. They are derived from content, so the same input gives the same ids on every machine.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Sixteen hex digits that change when any part does.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part);
        hash.update([0]);
    }
    hex::encode(&hash.finalize()[..8])
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident $(, $prefix:literal)?) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }

            $(pub fn derive<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
                Self(format!("{}-{}", $prefix, &digest(parts)[..8]))
            })?
        }

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(
    /// The document's own label (`FR-12`) where it has one.
    RequirementId,
    "R"
);
id!(FunctionalityId, "FN");
id!(RuleId, "RU");
id!(QuestionId, "Q");
id!(BindingId, "B");
id!(ScenarioId, "S");
id!(TemplateId, "T");
id!(FindingId, "F");
id!(CaseId, "TC");
id!(
    /// A function's name as a reader would write it, unique in its project: `billing/tax.Rate`, `cart.Cart.Total`.
    FunctionId
);

impl FunctionId {
    /// `cart.Cart` and `Total` for `cart.Cart.Total`.
    pub fn owner_and_name(&self) -> (&str, &str) {
        self.0.rsplit_once('.').unwrap_or(("", &self.0))
    }

    /// `billing/tax` for `billing/tax.Rate`.
    pub fn package(&self) -> &str {
        let last = self.0.rfind('/').unwrap_or(0);
        self.0[last..].find('.').map_or("", |dot| &self.0[..last + dot])
    }
}
