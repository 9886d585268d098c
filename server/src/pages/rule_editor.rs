//! Works out what the rule editor shows, and what it saves.

use proviso_app::Fields;
use proviso_app::pages::{Editor, EditorIntent, Tab, read_grid};
use proviso_domain::{Requirement, RulePreview};
use proviso_service::{Error, Result};

/// The editor on the text `saved`, or as the form `draft` left it.
pub async fn editor(saved: &str, draft: Option<&Fields>, starts_from: Option<&Requirement>) -> Editor {
    let as_table = |text: &str| match proviso_grid::open(text) {
        Ok(sheet) => Tab::Table(sheet.into()),
        Err(_) => Tab::Text(text.into()),
    };
    let tab = match draft.map(|form| (form, read_grid(form), EditorIntent::of(form))) {
        None => as_table(saved),
        Some((_, _, Some(EditorIntent::StartMachine))) => {
            as_table(&starts_from.map_or_else(|| saved.into(), proviso_engine::machine_template))
        }
        Some((form, None, Some(EditorIntent::AsTable))) => as_table(form.get("text")),
        Some((form, None, _)) => Tab::Text(form.get("text").into()),
        Some((_, Some(grid), Some(EditorIntent::AsText))) => Tab::Text(proviso_grid::work_out(grid, None).text),
        Some((_, Some(grid), intent)) => {
            let change = if let Some(EditorIntent::Change(change)) = intent { Some(change) } else { None };
            Tab::Table(proviso_grid::work_out(grid, change).into())
        }
    };
    let preview = match &tab {
        Tab::Table(sheet) if !sheet.mistakes.is_empty() => Err(String::new()),
        Tab::Table(sheet) => preview(&sheet.text).await,
        Tab::Text(text) => preview(text).await,
    };
    Editor { tab, preview }
}

pub async fn preview(text: &str) -> Result<RulePreview, String> {
    proviso_service::preview_rule(text.to_owned()).await.map_err(|error| error.to_string())
}

/// The editor points at each mistake where it is, so a refusal only says that there is one.
pub fn text_to_save(form: &Fields) -> Result<String> {
    match read_grid(form).map(|grid| proviso_grid::work_out(grid, None)) {
        Some(sheet) if sheet.mistakes.is_empty() => Ok(sheet.text),
        Some(_) => Err(Error::refused("the table has a mistake, shown in red where it is")),
        None if proviso_engine::view_rule(form.get("text")).is_ok() => Ok(form.get("text").into()),
        None => Err(Error::refused("the rule has a mistake, shown under its text")),
    }
}
