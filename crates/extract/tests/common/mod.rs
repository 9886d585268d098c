use itertools::Itertools;
use proviso_extract::Corpus;

/// The rules of a document, with each citation shown as its line.
pub fn rules(name: &str, text: &str) -> String {
    let documents = [proviso_documents::read_document(name, text.as_bytes()).unwrap()];
    let corpus = Corpus::new(&documents);
    let requirements = corpus.requirements();
    let mut rules = corpus.propose(&requirements).rules.iter().map(|rule| format!("{}\n", rule.text)).join("");
    for requirement in requirements.iter().filter(|requirement| requirement.id.as_str().starts_with("R-")) {
        rules = rules.replace(requirement.id.as_str(), &format!("L{}", requirement.place.at.line().unwrap()));
    }
    rules
}
