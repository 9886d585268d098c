//! The methods of an interface.

use proviso_domain::{CodeType, Method, Prototype};

use super::scope::{FileScope, TypeNames};
use crate::go::syntax::{Syntax, is_exported};

impl TypeNames<'_> {
    /// Its own methods. What it embeds goes to `embeds`, but for the commonest standard ones, whose method is known.
    pub fn interface(&self, node: Syntax, scope: &FileScope, embeds: &mut Vec<CodeType>) -> Vec<Method> {
        let method = |name: &str, parameter_names, prototype| Method {
            name: name.into(),
            public: is_exported(name),
            parameter_names,
            prototype,
        };
        let standard =
            |name, result| method(name, Vec::new(), Prototype { results: vec![result], ..Prototype::default() });
        let mut methods = Vec::new();
        for element in node.children() {
            match (element.field("name"), element.text()) {
                (Some(name), _) => {
                    let (parameters, variadic, results) = self.signature(element, scope);
                    let prototype = Prototype::of(&parameters, variadic, &results);
                    methods.push(method(name.text(), parameters.into_iter().map(|it| it.name).collect(), prototype));
                }
                (None, "error") => methods.push(standard("Error", CodeType::Text)),
                (None, "fmt.Stringer") => methods.push(standard("String", CodeType::Text)),
                (None, "io.Closer") => methods.push(standard("Close", CodeType::Error)),
                (None, _) => embeds.extend(element.children().map(|ty| self.resolve(ty, scope))),
            }
        }
        methods
    }
}
