//! What a package.json says of how its tests run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::Value as Json;

use crate::common::Workshop;
use crate::text::in_folder;

/// Options of a test script that decide how code loads.
const LOADING: [&str; 6] = ["--require", "-r", "--import", "--loader", "--config", "--experimental-loader"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    Vitest,
    Jest,
    Mocha,
    Node,
}

#[derive(Clone)]
pub struct Package {
    pub folder: String,
    /// `None` if it leaves testing to the workspace round it.
    pub runner: Option<Runner>,
    pub is_module: bool,
    pub has_dependencies: bool,
    pub is_workspace: bool,
    pub options: Vec<String>,
    pub needs_vm_modules: bool,
}

impl Runner {
    pub fn name(self) -> &'static str {
        ["vitest", "jest", "mocha", "node:test"][self as usize]
    }

    /// With no module for what the runner makes global.
    pub fn imports(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Vitest => &[("describe", "vitest"), ("expect", "vitest"), ("it", "vitest")],
            Self::Jest => &[("describe", ""), ("expect", ""), ("it", "")],
            Self::Mocha => &[("assert", "node:assert"), ("describe", ""), ("it", "")],
            Self::Node => &[("assert", "node:assert"), ("describe", "node:test"), ("it", "node:test")],
        }
    }
}

impl Package {
    pub fn read(workshop: &Workshop, folder: &str) -> Result<Self, serde_json::Error> {
        let text = workshop.read(&in_folder(folder, "package.json"));
        let json: Json =
            if text.is_empty() { Json::Null } else { serde_json::from_str(text.trim_start_matches('\u{feff}'))? };
        let scripts = json["scripts"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| name.starts_with("test") || name.contains("unit"));
        let own = scripts.sorted_by_key(|(name, _)| name.len()).filter_map(|(_, script)| script.as_str());
        let scripts = workshop.options.test.iter().map(|script| script.0.as_str()).chain(own).collect_vec();
        let depends = |name: &str| ["dependencies", "devDependencies"].iter().any(|group| !json[group][name].is_null());
        let signs =
            [(Runner::Vitest, "vitest"), (Runner::Jest, "jest"), (Runner::Mocha, "mocha"), (Runner::Node, "--test")];
        // What stands before the runner, such as a coverage tool, has options of its own.
        let scripted = scripts.iter().flat_map(|script| script.split("&&")).find_map(|command| {
            let (runner, sign) = signs.iter().find(|(_, sign)| command.contains(sign))?;
            let start = command.find(if *runner == Runner::Node { "node " } else { sign }).unwrap_or(0);
            Some((*runner, &command[start..]))
        });
        let words = scripted.map_or("", |it| it.1).split(['=', ' ']).map(|word| word.trim_matches(['"', '\'']));
        let mut options = words
            .tuple_windows()
            .filter(|(option, _)| LOADING.contains(option))
            .flat_map(<[_; 2]>::from)
            .map(str::to_owned)
            .collect_vec();
        let runner = scripted.map(|it| it.0).or(signs.iter().find(|(_, name)| depends(name)).map(|it| it.0));
        if options.is_empty() && depends("tsx") && runner.is_none_or(|it| it == Runner::Node) {
            options = vec!["--import".into(), "tsx".into()];
        }
        let has = |group: &str| json[group].as_object().is_some_and(|it| !it.is_empty());
        let is_workspace =
            !json["workspaces"].is_null() || workshop.path(&in_folder(folder, "pnpm-workspace.yaml")).exists();
        Ok(Self {
            folder: folder.into(),
            runner,
            is_module: json["type"] == "module",
            has_dependencies: has("dependencies") || has("devDependencies") || is_workspace,
            is_workspace,
            options,
            needs_vm_modules: scripts.iter().any(|script| script.contains("experimental-vm-modules")),
        })
    }

    pub fn runner(&self) -> Runner {
        self.runner.unwrap_or(Runner::Node)
    }

    /// The source file that the package's users load, by the usual names for it.
    pub fn entry(&self, workshop: &Workshop, files: &BTreeSet<String>, source: &str) -> Option<String> {
        let json: Json = serde_json::from_str(&workshop.read(&in_folder(&self.folder, "package.json"))).ok()?;
        let name = json["name"].as_str().map_or("index", crate::text::name_of);
        let top = crate::text::below(&self.folder, source).split_once('/').map_or("", |(top, _)| top);
        let stems = [top, ""]
            .into_iter()
            .cartesian_product(["index", name])
            .map(|(top, stem)| in_folder(&self.folder, &in_folder(top, stem)));
        stems
            .cartesian_product(super::EXTENSIONS)
            .map(|(stem, end)| format!("{stem}.{end}"))
            .find(|it| files.contains(it))
    }

    /// A program that it or a workspace round it has installed.
    pub fn program(&self, workshop: &Workshop, name: &str) -> Option<PathBuf> {
        let folder = workshop.path(&self.folder);
        let folders = folder.ancestors().take_while(|it| it.starts_with(&workshop.scratch.repository));
        folders.map(|it| it.join("node_modules/.bin").join(name)).find(|it| it.exists())
    }
}
