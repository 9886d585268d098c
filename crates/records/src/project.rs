use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Project {
    pub id: String,
    pub name: String,
    /// Counts the changes that could alter the result of a run.
    pub version: i64,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Repository {
    pub id: String,
    /// Where a project has several, their files' paths start with it.
    pub name: String,
    /// A folder on the server, or a git URL without its credentials.
    pub location: String,
    pub languages: Vec<String>,
    pub has_token: bool,
}

/// An uploaded document and its history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DocumentHistory {
    pub id: String,
    pub name: String,
    /// The id of the followed path that it comes from.
    pub followed: Option<String>,
    /// Newest first.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revision {
    /// Counts from 1.
    pub number: i64,
    pub digest: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
}

/// A file or folder of a repository whose documents are kept in step with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FollowedPath {
    pub id: String,
    /// The repository's id.
    pub repository: String,
    pub path: String,
    /// Why its files were last refused. The revisions before that stand.
    pub problem: Option<String>,
}

/// A line of the project list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProjectOverview {
    #[serde(flatten)]
    pub project: Project,
    pub repositories: Vec<Repository>,
    pub documents: Vec<DocumentHistory>,
    pub latest_run: Option<crate::Run>,
}
