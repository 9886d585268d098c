//! What forms send. A form posts to its own page, so one that is refused comes back with its text.

use proviso_records::{Duty, Editable};
use serde::{Deserialize, Serialize};

use crate::Screen;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    CreateProject,
    Connect,
    Disconnect,
    Diagnose,
    Upload,
    Paste,
    Follow,
    Unfollow,
    PreviewChange,
    RemoveDocument,
    DeleteDocument,
    RestoreRevision,
    Analyse,
    Import,
    AddRequirement,
    Decide,
    Bulk,
    MarkRequirement,
    EditFunctionality,
    Merge,
    Split,
    WriteTerm,
    RemoveTerm,
    ImportGlossary,
    Answer,
    WithdrawAnswer,
    WriteRule,
    Link,
    EditScenario,
    EditBinding,
    WriteFixture,
    EditTemplate,
    WriteVariationRules,
    ChooseOracle,
    CustomOracle,
    UndoOracle,
    AcceptDocumented,
    ConfirmDrift,
    Triage,
    StartRun,
    CancelRun,
    WriteConventions,
    Comment,
    RemoveComment,
    Dismiss,
    Restore,
    SignOff,
    SetWebhook,
    RemoveWebhook,
    SetModel,
    TestModel,
    RemoveModel,
    SetRoles,
    DeleteProject,
    SignIn,
    SignOut,
    Accept,
    ChangePassword,
    CreateToken,
    RevokeToken,
    Invite,
    SetAdmin,
    RemoveAccount,
}

/// The text fields of a form or a query, in order. A name can repeat.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, String)>);

impl Action {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// What it takes on a project's page.
    pub fn duty(self) -> Duty {
        use Action::*;
        match self {
            // Who may decide depends on the item, so the edit is checked instead.
            PreviewChange | Decide | Bulk | Restore | Dismiss => Duty::Read,
            Comment | RemoveComment => Duty::Discuss,
            DeleteDocument | RestoreRevision => Duty::Specify,
            SignOff => Duty::SignOff,
            // The server sends to the address from inside its own network.
            SetWebhook | RemoveWebhook => Duty::Administer,
            Upload | Paste | Follow | Unfollow | RemoveDocument | Analyse | Answer | WithdrawAnswer => Duty::Specify,
            AddRequirement | EditFunctionality | Merge | Split | WriteTerm | RemoveTerm | ImportGlossary
            | WriteConventions => Duty::Curate,
            WriteRule | EditScenario | Triage | WriteVariationRules => Duty::Test,
            StartRun | CancelRun => Duty::Run,
            Connect | Disconnect | Diagnose | Link | EditBinding | EditTemplate | WriteFixture | ChooseOracle
            | CustomOracle | AcceptDocumented => Duty::Bind,
            UndoOracle => Duty::KeepDocument,
            ConfirmDrift | MarkRequirement => Duty::Accept,
            Import | SetRoles | DeleteProject => Duty::Manage,
            CreateProject | SetModel | TestModel | RemoveModel | Invite | SetAdmin | RemoveAccount => Duty::Administer,
            // These belong to no project's page.
            SignIn | SignOut | Accept | ChangePassword | CreateToken | RevokeToken => Duty::Administer,
        }
    }

    pub fn edits(self) -> Option<Editable> {
        Some(match self {
            Self::EditFunctionality => Editable::Functionality,
            Self::WriteTerm => Editable::Term,
            Self::WriteRule => Editable::Rule,
            Self::EditScenario => Editable::Scenario,
            Self::EditBinding => Editable::Binding,
            Self::EditTemplate => Editable::Template,
            Self::WriteVariationRules => Editable::VariationRules,
            Self::WriteFixture => Editable::Fixture,
            Self::MarkRequirement => Editable::Marking,
            Self::WriteConventions => Editable::Conventions,
            _ => return None,
        })
    }

    /// The action that undoes it, and the screen on which that is done.
    pub fn undo(self, id: &str) -> Option<(Self, Screen)> {
        match self {
            Self::ChooseOracle | Self::CustomOracle => Some((Self::UndoOracle, Screen::Oracles(Some(id.into())))),
            Self::Answer => Some((Self::WithdrawAnswer, Screen::Questions(Some(id.into())))),
            _ => None,
        }
    }

    /// What to say afterwards, where the next page does not speak for itself.
    pub fn confirmation(self) -> Option<&'static str> {
        Some(match self {
            Self::CreateProject | Self::StartRun | Self::CancelRun | Self::Decide | Self::Diagnose => return None,
            Self::SetModel | Self::TestModel | Self::RemoveModel | Self::PreviewChange => return None,
            Self::SignIn
            | Self::SignOut
            | Self::Accept
            | Self::ChangePassword
            | Self::CreateToken
            | Self::RevokeToken => return None,
            Self::Invite | Self::SetAdmin | Self::RemoveAccount | Self::DeleteProject => return None,
            Self::SetWebhook | Self::Dismiss => return None,
            Self::RemoveWebhook => "Webhook removed",
            Self::DeleteDocument => "Document deleted",
            Self::RestoreRevision | Self::Restore => "Restored",
            Self::Bulk | Self::MarkRequirement | Self::WriteVariationRules => "Saved",
            Self::EditTemplate => "Template saved; grow it again to run its instances",
            Self::WriteFixture => "Fixture saved",
            Self::Comment => "Comment added",
            Self::RemoveComment => "Comment removed",
            Self::SignOff => "Signed off",
            Self::SetRoles => "Roles saved",
            Self::WriteConventions => "Conventions saved",
            Self::Connect => "Repository connected",
            Self::Disconnect => "Repository disconnected",
            Self::Upload | Self::Paste => "Uploaded and analysed",
            Self::Follow => "Followed and analysed",
            Self::Unfollow => "No longer followed",
            Self::RemoveDocument => "Document removed",
            Self::Analyse => "Analysed again; your edits are kept",
            Self::Import => "Knowledge imported",
            Self::AddRequirement => "Requirement added",
            Self::Merge => "Functionalities merged",
            Self::Split => "Functionality split",
            Self::WriteTerm => "Term saved",
            Self::RemoveTerm => "Term removed",
            Self::ImportGlossary => "Glossary imported",
            Self::Answer => "Answer saved",
            Self::WithdrawAnswer => "Answer taken back",
            Self::Link => "Binding drafted",
            Self::EditFunctionality | Self::WriteRule | Self::EditScenario | Self::EditBinding | Self::Triage => {
                "Saved"
            }
            Self::ChooseOracle | Self::CustomOracle => "Oracle chosen",
            Self::UndoOracle => "Choice undone",
            Self::AcceptDocumented => "Oracles approved",
            Self::ConfirmDrift => "Drift confirmed",
        })
    }
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut fields = Self::default();
        for (name, value) in form_urlencoded::parse(encoded) {
            fields.push(&name, &value);
        }
        fields
    }

    pub fn push(&mut self, name: &str, value: &str) {
        // Browsers send CRLF, whatever the text had.
        self.0.push((name.to_owned(), value.replace("\r\n", "\n")));
    }

    pub fn replace(&mut self, name: &str, value: &str) {
        self.0.retain(|(known, _)| known != name);
        self.push(name, value);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Empty when the field is missing.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        Some(self.get(name)).filter(|value| !value.trim().is_empty())
    }

    /// The values that a person entered, without those that say which form this is.
    pub fn typed(&self) -> Vec<&str> {
        let is_typed = |name: &str| {
            !["action", "id", "kind", "state", "intent", "next", "oracle", "seen", "shown", "token"].contains(&name)
        };
        self.0.iter().filter(|(name, value)| is_typed(name) && !value.is_empty()).map(|(_, value)| &**value).collect()
    }

    pub fn lines(&self, name: &str) -> Vec<String> {
        self.get(name).lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }
}
