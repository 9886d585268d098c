//! Methods that no class declares: those put on a prototype, and those of a plain object.

use super::outline::{Reader, is_function};
use crate::common::{Class, Kind, Making, Routine};
use crate::syntax::Syntax;

impl Reader {
    /// `Till.prototype.name = function …` makes a class of `Till`, and `till.name = …` a static method.
    pub(super) fn attach(&mut self, owner: &str, name: &str, function: Syntax, whole: Syntax) {
        let (is_static, owner) = owner.strip_suffix(".prototype").map_or((true, owner), |class| (false, class));
        let method = Routine { is_static, is_public: !name.starts_with('_'), ..self.routine(name, function, whole) };
        let outline = &mut self.outline;
        if outline.classes.iter().all(|class| class.name != owner) {
            let constructor = outline.routines.iter().position(|it| it.name == owner);
            let members = match constructor {
                Some(at) if !is_static => outline.routines.remove(at).parameters,
                _ if is_static && outline.values.iter().any(|it| it.name == owner) => Vec::new(),
                _ => return,
            };
            let class = Class::new(owner, Kind::Object(Making::Constructor), whole.extent());
            outline.classes.push(Class { members, has_constructor: true, ..class });
        }
        let class = outline.classes.iter_mut().find(|class| class.name == owner);
        class.expect("it was just added").methods.push(method);
    }

    /// `const till = { name() { … } }`.
    pub(super) fn attach_all(&mut self, owner: &str, object: Syntax) {
        for item in
            object.children().filter(|it| object.kind() == "object" && !it.has_token("get") && !it.has_token("set"))
        {
            let function = item.field("value").filter(|it| is_function(*it));
            let function = function.or((item.kind() == "method_definition").then_some(item));
            let name = item.field("key").or(item.field("name")).filter(|it| it.kind() == "property_identifier");
            if let Some((function, name)) = function.zip(name) {
                self.attach(owner, name.text(), function, item);
            }
        }
    }
}
