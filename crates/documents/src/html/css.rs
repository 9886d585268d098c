//! The little of CSS that changes what a page says. Google Docs marks bold and struck text by class alone.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html, Selector};

/// A comment, or an at-rule such as `@media print` with the rules inside it.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)/\*.*?\*/|@import\s*url\([^)]*\);|@[^{};]*(;|\{([^{}]*\{[^{}]*\})*[^{}]*\})").unwrap()
});

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub bold: bool,
    pub italic: bool,
    pub code: bool,
    pub is_raised: bool,
    /// Hidden or struck through.
    pub is_void: bool,
}

/// Each costs a match against every element.
const MAX_SELECTORS: usize = 100;

pub struct Classes {
    /// The declarations of the rules whose selector is one class.
    declarations: HashMap<String, String>,
    /// The other selectors that strike text through.
    striking: Vec<Selector>,
}

impl Classes {
    pub fn of(page: &Html) -> Self {
        let mut classes: HashMap<String, String> = HashMap::new();
        let mut striking = Vec::new();
        for sheet in page.root_element().descendent_elements().filter(|it| it.value().name() == "style") {
            let text = sheet.text().collect::<String>();
            for (selectors, declarations) in ASIDE.replace_all(&text, "").split('}').filter_map(|it| it.split_once('{'))
            {
                let declarations = declarations.split(';').filter(|it| Look::default().with(it).is_some());
                let declarations: String = declarations.flat_map(|it| [it, ";"]).collect();
                for selector in selectors.split(',').map(str::trim) {
                    match selector.strip_prefix('.').filter(|class| !class.contains([' ', '.', ':', '>', '['])) {
                        Some(class) => classes.entry(class.into()).or_default().push_str(&declarations),
                        None if declarations.contains("line-through") => striking.extend(Selector::parse(selector)),
                        None => {}
                    }
                }
            }
        }
        striking.truncate(MAX_SELECTORS);
        Self { declarations: classes, striking }
    }

    pub fn look(&self, element: ElementRef<'_>, mut look: Look) -> Look {
        match element.value().name() {
            "b" | "strong" => look.bold = true,
            "i" | "em" => look.italic = true,
            "code" | "kbd" | "samp" | "tt" => look.code = true,
            "sup" => look.is_raised = true,
            "s" | "del" | "strike" => look.is_void = true,
            _ => look.is_void |= element.attr("hidden").is_some(),
        }
        look.is_void |= self.striking.iter().any(|selector| selector.matches(&element));
        let own = element.value().classes().filter_map(|class| self.declarations.get(class).map(String::as_str));
        let declarations = own.chain(element.attr("style")).flat_map(|all| all.split(';'));
        declarations.fold(look, |look, declaration| look.with(declaration).unwrap_or(look))
    }
}

impl Look {
    /// `None` for a declaration that does not matter.
    fn with(mut self, declaration: &str) -> Option<Self> {
        let declaration = declaration.to_lowercase();
        let (property, value) = declaration.split_once(':')?;
        let value = value.trim_end_matches("!important").trim();
        match property.trim() {
            "font-weight" => self.bold = value.starts_with("bold") || value.parse().is_ok_and(|it: u32| it >= 600),
            "font-style" => self.italic = value == "italic",
            "text-decoration" | "text-decoration-line" => self.is_void |= value.contains("line-through"),
            "display" => self.is_void |= value == "none",
            _ => return None,
        }
        Some(self)
    }
}
