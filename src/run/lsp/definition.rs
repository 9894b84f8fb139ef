//! Go to definition.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::view::View;
use crate::editor::{self, Reference};
use crate::policy::{PolicyInfo, is_exception, is_policy};
use crate::run::load::{self, inputs};
use crate::run::output::destination::real;
use crate::source::Place;

pub(super) fn definition(view: &View<'_>, offset: usize) -> Json {
    let (buffer, project) = (view.buffer, view.project);
    let beside = |name: &str| buffer.path.parent().unwrap_or(Path::new(".")).join(name);
    match editor::reference(buffer.text.as_str(), offset) {
        None => Json::Null,
        Some(Reference::Here(span)) => json!([{"uri": buffer.uri, "range": buffer.text.range(span)}]),
        Some(Reference::File(name)) => {
            let path = real(&beside(&name));
            let start = || json!([{"uri": view.uri_of(&path), "range": buffer.text.range(0..0)}]);
            if path.is_file() || view.buffer_at(&path).is_some() { start() } else { Json::Null }
        }
        Some(Reference::Policy { kind, name, rule, files }) => {
            let declared = |policy: &PolicyInfo| {
                let is_of_kind = policy.kind == kind || (kind.is_empty() && !policy.kind.ends_with("Binding"));
                is_of_kind.then(|| editor::declared(policy, &name, &rule))?
            };
            let among = |objects: &[crate::kube::Resource]| -> Vec<Place> {
                let policies = objects.iter().filter(|it| is_policy(&it.value) && !is_exception(&it.value));
                policies.filter_map(|policy| declared(&PolicyInfo::decode(policy).0)).collect()
            };
            // A pipe may be the one that the client writes to.
            let is_readable = |path: &PathBuf| path.is_file() || path.is_dir();
            let paths: Vec<_> = files.iter().map(|name| beside(name)).filter(is_readable).collect();
            let mut places = Vec::new();
            for document in inputs(&project.loader().discover(&paths).files).filter_map(|input| input.document.ok()) {
                places.extend(among(&load::objects(&document, false).resources));
            }
            if let Some(rules) = project.rules().filter(|_| places.is_empty()) {
                places.extend(
                    rules.policies.iter().map(|it| &it.info).chain(&rules.refused).filter_map(|it| declared(it)),
                );
            }
            if places.is_empty() {
                let own_name = name.rsplit('/').next().unwrap_or_default();
                places.extend(project.all_files().flat_map(|file| among(&file.search(own_name))));
            }
            if places.is_empty() { Json::Null } else { places.iter().map(|place| view.location(place)).collect() }
        }
    }
}
