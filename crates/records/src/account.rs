//! Who is asking, and what they may do. This is the one table of permissions, for pages and the API alike.

use std::collections::BTreeMap;

use jiff::Timestamp;
use proviso_domain::{Edit, Item};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Account {
    pub id: String,
    pub email: String,
    pub name: String,
    pub is_admin: bool,
    /// It has neither a password nor a provider's sign-in yet.
    pub is_invited: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Member {
    pub account: Account,
    pub roles: Vec<Role>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ApiToken {
    pub id: String,
    pub name: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    QaLead,
    Developer,
    ProductManager,
    Viewer,
}

/// A kind of work in a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    Read,
    Discuss,
    /// Starting and cancelling runs.
    Run,
    /// Uploading documents, and answering what they leave open.
    Specify,
    /// Requirements, functionalities and the glossary.
    Curate,
    /// Rules, scenarios and triage.
    Test,
    /// Repositories, bindings and what each test expects.
    Bind,
    /// Going back to what the document says.
    KeepDocument,
    /// Confirming a departure from a document, and marking a requirement.
    Accept,
    SignOff,
    /// Members, the whole knowledge file, and the project itself.
    Manage,
    /// The server: no role has it.
    Administer,
}

#[derive(Clone, Debug)]
pub enum Caller {
    /// Whoever holds the server's own token.
    Operator,
    Person {
        account: Account,
        roles: BTreeMap<String, Vec<Role>>,
    },
}

impl Role {
    pub const ALL: [Self; 4] = [Self::QaLead, Self::Developer, Self::ProductManager, Self::Viewer];

    pub fn name(self) -> &'static str {
        match self {
            Self::QaLead => "QA lead",
            Self::Developer => "Developer",
            Self::ProductManager => "Product manager",
            Self::Viewer => "Viewer",
        }
    }
}

impl Duty {
    pub fn roles(self) -> &'static [Role] {
        use Role::{Developer, ProductManager, QaLead};
        match self {
            Self::Read => &Role::ALL,
            Self::Discuss | Self::Run => &[QaLead, Developer, ProductManager],
            Self::Specify | Self::SignOff => &[QaLead, ProductManager],
            Self::Curate | Self::Manage => &[QaLead],
            Self::Test => &[QaLead, Developer],
            Self::Bind => &[Developer],
            Self::KeepDocument => &[Developer, ProductManager],
            Self::Accept => &[ProductManager],
            Self::Administer => &[],
        }
    }

    pub fn of_edit(edit: &Edit) -> Self {
        match edit {
            Edit::Decide { item, .. } => Self::of_item(item),
            Edit::Answer { .. } | Edit::WithdrawAnswer { .. } => Self::Specify,
            Edit::AddRequirement { .. }
            | Edit::EditFunctionality { .. }
            | Edit::MergeFunctionalities { .. }
            | Edit::SplitFunctionality { .. }
            | Edit::MoveRequirements { .. }
            | Edit::WriteTerm { .. }
            | Edit::RemoveTerm { .. }
            | Edit::ImportGlossary { .. }
            | Edit::WriteConventions { .. } => Self::Curate,
            Edit::WriteRule { .. }
            | Edit::EditScenario { .. }
            | Edit::Triage { .. }
            | Edit::WriteVariationRules { .. } => Self::Test,
            Edit::ChooseOracle { oracle: None, .. } => Self::KeepDocument,
            Edit::EditBinding { .. }
            | Edit::EditTemplate { .. }
            | Edit::WriteFixture { .. }
            | Edit::ChooseOracle { .. } => Self::Bind,
            Edit::ConfirmDrift { .. } | Edit::MarkRequirement { .. } => Self::Accept,
        }
    }

    pub fn of_item(item: &Item) -> Self {
        match item {
            Item::Requirement(_) | Item::Functionality(_) | Item::Term(_) => Self::Curate,
            Item::Rule(_) | Item::Scenario(_) => Self::Test,
            Item::Binding(_) | Item::Template(_) => Self::Bind,
        }
    }

    /// Why someone without it is refused.
    pub fn refusal(self) -> String {
        match self.roles() {
            [] => "only an admin can do this".into(),
            roles => {
                format!("this takes the role {}", Vec::from_iter(roles.iter().map(|role| role.name())).join(" or "))
            }
        }
    }
}

impl Account {
    /// What follows `@` in a comment.
    pub fn handle(&self) -> &str {
        self.email.split('@').next().unwrap_or_default()
    }
}

impl Caller {
    pub fn account(&self) -> Option<&Account> {
        if let Self::Person { account, .. } = self { Some(account) } else { None }
    }

    pub fn name(&self) -> &str {
        self.account().map_or("The operator", |account| &account.name)
    }

    pub fn is_admin(&self) -> bool {
        self.account().is_none_or(|account| account.is_admin)
    }

    pub fn roles(&self, project: &str) -> &[Role] {
        match self {
            Self::Person { roles, .. } => roles.get(project).map_or(&[], Vec::as_slice),
            Self::Operator => &[],
        }
    }

    pub fn may(&self, project: &str, duty: Duty) -> bool {
        self.is_admin() || self.roles(project).iter().any(|role| duty.roles().contains(role))
    }
}
