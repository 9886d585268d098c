//! Says which functions and constants the names in each body are.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{CodeType, Function, FunctionId, Shape, Symbol, Uses};

use super::indexing::{Body, Indexer};

/// Every collection has these, so a call of one says nothing of the repository's own.
const COMMON: &str =
    "get set add put pop append remove update keys values items map filter find join format equals toString run";
const OWN: [&str; 4] = ["self", "this", "cls", "super"];

type Methods<'i> = HashMap<&'i str, Vec<&'i Function>>;

impl Indexer<'_> {
    pub(super) fn link_uses(&mut self) {
        let index = &self.catalog.index;
        let by_name = index.functions.values().into_group_map_by(|it| self.real_name(it));
        let uses = self.bodies.iter().map(|body| self.uses(body, &by_name)).collect_vec();
        for (body, uses) in self.bodies.iter().zip(uses) {
            let index = &mut self.catalog.index;
            match &body.of {
                Ok(id) => _ = index.functions.entry(id.clone()).and_modify(|it| it.uses = uses),
                Err(symbol) => _ = index.constants.entry(symbol.clone()).and_modify(|it| it.uses = uses),
            }
        }
    }

    /// Overloads share it.
    fn real_name<'f>(&self, function: &'f Function) -> &'f str {
        let name = &function.symbol.name;
        name.rsplit_once('_').filter(|_| !function.signature.contains(name.as_str())).map_or(name, |(real, _)| real)
    }

    fn uses(&self, body: &Body, by_name: &Methods) -> Uses {
        let mentions = body.mentions;
        let named = mentions.names.iter().map(|name| ("", name));
        let selected = mentions.selections.iter().map(|(owner, name)| (owner.as_str(), name));
        let constants =
            named.chain(selected.clone()).filter_map(|(owner, name)| self.visible(body, &self.constants, owner, name));
        let called = mentions.calls.iter().map(|(owner, name)| (owner.as_str(), name));
        // A property is called by naming it.
        let is_property = |(_, name): &(&str, &String)| {
            by_name.get(name.as_str()).is_some_and(|all| all.iter().any(|it| it.parameters.is_empty()))
        };
        let calls = called
            .clone()
            .chain(selected.filter(is_property))
            .flat_map(|(owner, name)| self.callees(body, owner, name, by_name));
        let fields = mentions.names.iter().chain(called.map(|(_, name)| name)).flat_map(|name| {
            let bare = name.trim_start_matches(['_', '#']);
            let read = ["get", "is"].iter().find_map(|verb| bare.strip_prefix(verb)).map(proviso_words::uncapitalised);
            [name.clone(), bare.into()].into_iter().chain(read)
        });
        Uses {
            calls: calls.collect(),
            constants: constants.cloned().collect(),
            fields: fields.chain(mentions.texts.iter().cloned()).collect(),
            figures: mentions.figures.clone(),
            texts: mentions.texts.clone(),
        }
    }

    /// A function or a constant that is declared here, imported, or named with its class or module.
    fn visible<'d>(
        &self,
        body: &Body,
        declared: &'d super::types::Declared,
        owner: &str,
        name: &str,
    ) -> Option<&'d Symbol> {
        let outline = body.outline;
        if owner.is_empty() || OWN.contains(&owner) {
            let inside = body.class.as_ref().map(Symbol::inside);
            let own = declared
                .0
                .get(name)
                .into_iter()
                .flatten()
                .filter(|it| Some(&it.package) == inside.as_ref() || it.package == outline.package);
            return own
                .max_by_key(|it| it.package.len())
                .or_else(|| declared.find(outline, "", name).filter(|_| outline.imports.contains_key(name)));
        }
        let module = outline
            .imports
            .get(owner)
            .map_or(owner, |(from, original)| if original.is_empty() { from } else { original });
        declared.find(outline, owner, name).filter(|it| it.package.rsplit('/').next() == module.rsplit('/').next())
    }

    fn callees(&self, body: &Body, owner: &str, name: &str, by_name: &Methods) -> Vec<FunctionId> {
        let original =
            body.outline.imports.get(name).filter(|_| owner.is_empty()).map_or(name, |(_, original)| original);
        let namesakes = by_name.get(original).map_or(&[][..], Vec::as_slice);
        let ids = |wanted: &dyn Fn(&Function) -> bool| {
            namesakes.iter().filter(|it| wanted(it)).map(|it| it.id.clone()).collect_vec()
        };
        if let Some(symbol) = self.visible(body, &self.functions, owner, name) {
            return ids(&|it| it.receiver.is_none() && it.symbol.package == symbol.package);
        }
        match self.type_of_owner(body, owner) {
            Some(ty) => {
                let lineage = self.catalog.lineage(&ty);
                ids(
                    &|it| matches!(it.receiver.as_ref().map(|it| &it.ty), Some(CodeType::Named(class)) if lineage.contains(&class)),
                )
            }
            None if owner.is_empty() || COMMON.split(' ').any(|common| common == name) => Vec::new(),
            None => Some(ids(&|it| it.receiver.is_some())).filter(|all| all.len() == 1).unwrap_or_default(),
        }
    }

    /// Where the owner is the object itself, a parameter or a field, and has one of the repository's types.
    fn type_of_owner(&self, body: &Body, owner: &str) -> Option<CodeType> {
        let (index, class) = (&self.catalog.index, body.class.clone().map(CodeType::Named));
        if owner.is_empty() || OWN.contains(&owner) {
            return class;
        }
        let parameters =
            body.of.as_ref().ok().and_then(|id| index.functions.get(id)).into_iter().flat_map(|it| &it.parameters);
        let fields = class.as_ref().and_then(|class| index.shape(class)).into_iter();
        let fields = fields.flat_map(|shape| if let Shape::Struct(fields) = shape { &fields[..] } else { &[] });
        let found = parameters.chain(fields).find(|it| it.name == owner.trim_start_matches(['_', '#']))?;
        Some(found.ty.clone()).filter(|ty| !self.catalog.lineage(ty).is_empty())
    }
}
