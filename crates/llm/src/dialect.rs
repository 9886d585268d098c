//! The parameters that this model takes. Names say little about that, so it is learnt from the server's refusals.

const MOST_REPLY_TOKENS: u64 = 32_000;
const LEAST_REPLY_TOKENS: u64 = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub limit_name: &'static str,
    pub reply_tokens: u64,
    pub has_temperature: bool,
    pub has_schemas: bool,
    pub has_tools: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        // Ollama knows only the older name, and ignores the newer one without a word.
        let (limit_name, reply_tokens) = ("max_tokens", MOST_REPLY_TOKENS);
        Self { limit_name, reply_tokens, has_temperature: true, has_schemas: true, has_tools: true }
    }
}

impl Dialect {
    /// What to try after this complaint, if it is about a parameter.
    pub fn after(self, complaint: &str) -> Option<Self> {
        let complaint = complaint.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let is_unknown = says(&["unsupported", "not support", "unrecognized", "unknown", "not permitted", "requires"]);
        let changes = [
            (says(&["max_tokens"]) && is_unknown, Self { limit_name: "max_completion_tokens", ..self }),
            (says(&["temperature"]), Self { has_temperature: false, ..self }),
            (
                says(&["response_format", "json_schema", "output_config", "output format"]),
                Self { has_schemas: false, ..self },
            ),
            (says(&["tool"]) && is_unknown, Self { has_tools: false, ..self }),
            (
                says(&["max_tokens", "max_completion_tokens", "in the completion", "output tokens"]),
                Self { reply_tokens: (self.reply_tokens / 2).max(LEAST_REPLY_TOKENS), ..self },
            ),
        ];
        changes.into_iter().find(|(applies, next)| *applies && *next != self).map(|(_, next)| next)
    }
}

pub fn is_about_length(complaint: &str) -> bool {
    let complaint = complaint.to_lowercase();
    ["context length", "context_length", "context size", "context window", "too long", "too large"]
        .iter()
        .any(|words| complaint.contains(words))
}
