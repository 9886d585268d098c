use proviso_domain::ModelChoice;
use serde::Serialize;

/// The server's model, as far as it may be shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelStatus {
    pub model: Option<ModelChoice>,
    pub has_key: bool,
    /// The server's environment sets it, so it cannot be changed here.
    pub is_fixed: bool,
}
