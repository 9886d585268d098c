//! The knowledge file.

use itertools::Itertools;
use proviso_domain::{KNOWLEDGE_FORMAT, Knowledge};
use proviso_plans::template::Template;
use proviso_rules::{RuleError, Table};
use serde::Deserialize;

#[derive(Debug, thiserror::Error)]
pub enum KnowledgeError {
    #[error("this is not a knowledge file: {0}")]
    Json(#[from] serde_json::Error),
    #[error(
        "the knowledge file has format {0}, and this Proviso reads up to format {KNOWLEDGE_FORMAT}; upgrade Proviso"
    )]
    Newer(u32),
    #[error("the knowledge file has two items with the id {0}")]
    Repeated(String),
    #[error("rule {id} in the knowledge file has a mistake at {cause}")]
    Rule { id: String, cause: RuleError },
    #[error("template {0} in the knowledge file has a mistake: {1}")]
    Template(String, String),
    #[error("binding {0} in the knowledge file gives no default for the parameter `{1}`")]
    NoDefault(String, String),
}

pub fn read_knowledge(bytes: &[u8]) -> Result<Knowledge, KnowledgeError> {
    /// Read first, because a newer format may not parse as this one. `report.json` has a format too, but no rules.
    #[derive(Deserialize)]
    struct Header {
        format: u32,
        #[serde(rename = "rules")]
        _rules: serde::de::IgnoredAny,
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let Header { format, .. } = serde_json::from_str(&text)?;
    if format > KNOWLEDGE_FORMAT {
        return Err(KnowledgeError::Newer(format));
    }
    let knowledge: Knowledge = serde_json::from_str(&text)?;
    let ids: [Vec<&str>; 7] = [
        knowledge.templates.iter().map(|item| item.id.as_str()).collect(),
        knowledge.requirements.iter().map(|item| item.id.as_str()).collect(),
        knowledge.functionalities.iter().map(|item| item.id.as_str()).collect(),
        knowledge.rules.iter().map(|item| item.id.as_str()).collect(),
        knowledge.bindings.iter().map(|item| item.id.as_str()).collect(),
        knowledge.scenarios.iter().map(|item| item.id.as_str()).collect(),
        knowledge.triage.iter().map(|item| item.finding.as_str()).collect(),
    ];
    if let Some(id) = ids.iter().find_map(|ids| ids.iter().duplicates().next()) {
        return Err(KnowledgeError::Repeated((*id).into()));
    }
    for rule in &knowledge.rules {
        rule.text.parse::<Table>().map_err(|cause| KnowledgeError::Rule { id: rule.id.to_string(), cause })?;
    }
    for template in &knowledge.templates {
        template.text.parse::<Template>().map_err(|cause| KnowledgeError::Template(template.id.to_string(), cause))?;
    }
    for binding in &knowledge.bindings {
        if let Some(parameter) = binding.driver.parameters.iter().find(|own| !binding.defaults.contains_key(&own.name))
        {
            return Err(KnowledgeError::NoDefault(binding.id.to_string(), parameter.name.clone()));
        }
    }
    Ok(knowledge)
}

pub fn write_knowledge(knowledge: &Knowledge) -> String {
    serde_json::to_string_pretty(knowledge).expect("every map in the knowledge has text keys") + "\n"
}
