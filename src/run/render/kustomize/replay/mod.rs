//! Goes through a build once more, in kustomize's order, to learn which line gave each field its value.
//!
//! Nothing here is ever checked or shown as a resource. It only proposes places, and the tracer drops each one whose
//! value is not what kustomize gave.

mod fields;
mod generators;
mod object;
mod patches;
mod replacements;

use std::fs;
use std::path::{Path, PathBuf};

use self::fields::Spec;
pub(super) use self::object::{Id, Object};
use super::node::Node;
use super::paths;
use super::survey::{Survey, is_text};
use crate::run::load::Source;

/// The objects of a build that succeeded.
pub(super) fn objects(survey: &Survey) -> Vec<Object> {
    let mut built = Built::default();
    Layer { survey, folder: &survey.top }.build(&mut built);
    built.objects
}

#[derive(Default)]
struct Built {
    objects: Vec<Object>,
    /// The files under `configurations`, which hold for the kustomizations above too.
    configurations: Vec<Node>,
}

/// One kustomization.
#[derive(Clone, Copy)]
struct Layer<'a> {
    survey: &'a Survey,
    folder: &'a Path,
}

impl Layer<'_> {
    /// The survey has refused cycles.
    fn build(self, built: &mut Built) {
        let Some(own) = self.survey.kustomizations.get(self.folder) else { return built.forget() };
        let list = |key: &str| own.field(key).items();
        for entry in list("resources").iter().chain(&list("bases")) {
            let more = self.resources(entry).unwrap_or_default();
            built.objects.extend(more.objects);
            built.configurations.extend(more.configurations);
        }
        built.configurations.extend(list("configurations").iter().filter_map(|entry| self.documents(entry)).flatten());
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in list(key) {
                generators::generate(self, kind, &entry, &own.field("generatorOptions"), &mut built.objects);
            }
        }
        for plugin in self.plugins(&list("generators")).into_iter().flatten() {
            let kind = plugin.field("kind");
            let kind = kind.text().trim_end_matches("Generator");
            generators::generate(self, kind, &plugin, &Node::default(), &mut built.objects);
        }
        for entry in list("components") {
            match self.real(entry.text()) {
                Some(folder) => Layer { folder: &folder, ..self }.build(built),
                None => built.forget(),
            }
        }
        if self.transform(own, built).is_none() {
            built.forget();
        }
    }

    /// `None` if some step is not known.
    fn transform(self, own: &Node, built: &mut Built) -> Option<()> {
        let list = |key: &str| own.field(key).items();
        let Built { objects, configurations } = built;
        let specs = |key: &str, defaults: &str| {
            let configured = configurations.iter().flat_map(|file| Spec::listed(&file.field(key)));
            Spec::defaults(defaults).chain(configured).collect::<Vec<_>>()
        };
        for entry in list("patchesStrategicMerge") {
            patches::apply(&self.text_or_documents(&entry)?, &Node::default(), objects);
        }
        list("patches").iter().try_for_each(|entry| self.patch(entry, objects))?;
        fields::set_namespace(&own.field("namespace"), false, &specs("namespace", ""), objects);
        fields::affix(own.field("namePrefix").text(), "", &specs("namePrefix", fields::NAMES), objects);
        fields::affix("", own.field("nameSuffix").text(), &specs("nameSuffix", fields::NAMES), objects);
        let in_templates = || specs("templateLabels", fields::TEMPLATE_LABELS);
        let everywhere = || [in_templates(), specs("commonLabels", fields::SELECTORS)].concat();
        for entry in list("labels") {
            let mut places = [specs("labels", fields::LABELS), Spec::listed(&entry.field("fields"))].concat();
            if entry.field("includeSelectors").is_true() {
                places.extend(everywhere());
            } else if entry.field("includeTemplates").is_true() {
                places.extend(in_templates());
            }
            fields::add_pairs(&entry.field("pairs"), &places, objects);
        }
        fields::add_pairs(&own.field("commonLabels"), &everywhere(), objects);
        fields::add_pairs(&own.field("commonAnnotations"), &specs("commonAnnotations", fields::ANNOTATIONS), objects);
        list("patchesJson6902").iter().try_for_each(|entry| self.patch(entry, objects))?;
        for entry in list("replicas") {
            fields::set_replicas(&entry, &specs("replicas", fields::REPLICAS), objects);
        }
        for entry in list("images").iter().chain(&list("imageTags")) {
            fields::set_image(entry, &specs("images", fields::IMAGES), objects)?;
        }
        self.replace(&own.field("replacements"), objects)?;
        self.plugins(&list("transformers"))?.iter().try_for_each(|plugin| self.run_plugin(plugin, objects))
    }

    fn run_plugin(self, plugin: &Node, objects: &mut Vec<Object>) -> Option<()> {
        let specs = Spec::listed(&plugin.field("fieldSpecs"));
        match plugin.field("kind").text() {
            "PatchTransformer" | "PatchJson6902Transformer" => self.patch(plugin, objects)?,
            "PatchStrategicMergeTransformer" => {
                for entry in plugin.field("paths").items() {
                    patches::apply(&self.text_or_documents(&entry)?, &Node::default(), objects);
                }
                patches::apply(&plugin.field("patches").embedded().ok()?, &Node::default(), objects);
            }
            "NamespaceTransformer" => {
                let namespace = plugin.field("metadata").field("namespace");
                fields::set_namespace(&namespace, plugin.field("unsetOnly").is_true(), &specs, objects);
            }
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                fields::affix(plugin.field("prefix").text(), plugin.field("suffix").text(), &specs, objects);
            }
            "LabelTransformer" => fields::add_pairs(&plugin.field("labels"), &specs, objects),
            "AnnotationsTransformer" => fields::add_pairs(&plugin.field("annotations"), &specs, objects),
            "ReplicaCountTransformer" => fields::set_replicas(&plugin.field("replica"), &specs, objects),
            "ImageTagTransformer" => fields::set_image(&plugin.field("imageTag"), &specs, objects)?,
            "ReplacementTransformer" => self.replace(&plugin.field("replacements"), objects)?,
            "HashTransformer" => {}
            _ => return None,
        }
        Some(())
    }

    fn patch(self, entry: &Node, objects: &mut Vec<Object>) -> Option<()> {
        let inline =
            ["patch", "jsonOp"].into_iter().map(|key| entry.field(key)).find(|it| !it.text().trim().is_empty());
        let documents = inline.map_or_else(|| self.documents(&entry.field("path")), |text| text.embedded().ok())?;
        patches::apply(&documents, entry, objects);
        Some(())
    }

    fn replace(self, entries: &Node, objects: &mut [Object]) -> Option<()> {
        for entry in entries.items() {
            let file = entry.field("path");
            for written in if file.text().is_empty() { vec![entry] } else { self.documents(&file)? } {
                let each = if written.is_list() { written.items() } else { vec![written] };
                each.iter().try_for_each(|replacement| replacements::apply(replacement, objects))?;
            }
        }
        Some(())
    }

    fn resources(self, entry: &Node) -> Option<Built> {
        let (real, mut built) = (self.real(entry.text())?, Built::default());
        if self.survey.kustomizations.contains_key(&real) {
            Layer { folder: &real, ..self }.build(&mut built);
        } else {
            built.objects = self.documents(entry)?.into_iter().flat_map(Node::unlisted).map(Object::new).collect();
        }
        Some(built)
    }

    /// Those that are written inline come first.
    fn plugins(self, entries: &[Node]) -> Option<Vec<Node>> {
        let (inline, named): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| is_text(entry.text()));
        let mut plugins = Vec::new();
        for entry in inline {
            plugins.extend(entry.embedded().ok()?.into_iter().flat_map(Node::unlisted));
        }
        for entry in named {
            plugins.extend(self.resources(entry)?.objects.into_iter().map(|object| object.node));
        }
        Some(plugins)
    }

    fn text_or_documents(self, entry: &Node) -> Option<Vec<Node>> {
        if is_text(entry.text()) { entry.embedded().ok() } else { self.documents(entry) }
    }

    fn documents(self, entry: &Node) -> Option<Vec<Node>> {
        Node::read(&self.file(entry.text())?).ok()
    }

    fn file(self, name: &str) -> Option<Source> {
        self.real(name).filter(|real| real.is_file()).map(|real| Source::file(&self.survey.names.shown(&real)))
    }

    /// Only what the survey has admitted is read.
    fn real(self, name: &str) -> Option<PathBuf> {
        let path = paths::joined(self.folder, name)?;
        let is_admitted = self.survey.files.contains(&path) || self.survey.folders.contains(&path);
        fs::canonicalize(path).ok().filter(|_| is_admitted)
    }
}

impl Built {
    /// After a step that we cannot follow, even a field that kept its value may have been set anew.
    fn forget(&mut self) {
        self.objects.iter_mut().for_each(Object::forget);
    }
}
