//! Loads the `context` entries that read the cluster, a service or a registry.

use std::fmt::Display;

use super::context::unresolved;
use super::scope::Scope;
use super::substitute::{render, with_staged};
use crate::engine::dotted::merge_at;
use crate::engine::error::{RuleError, Unanswered};
use crate::engine::{api_call, global_context};
use crate::kube::Identity;
use crate::kube::image::Image;
use crate::plan::classic::{ContextEntry, Lookup, Template};
use crate::value::{Value, object};

/// A value for the entry's name replaces the lookup. Values for its fields, such as `cm.data.key`, are laid over it.
pub(super) fn load(entry: &ContextEntry, lookup: &Lookup, scope: Scope<'_>) -> Result<Value, RuleError> {
    let mut given = scope.given_values(&entry.name).peekable();
    if given.peek().is_none() {
        return Loader { entry, scope }.load(lookup);
    }
    let given: Vec<_> = given.collect();
    let is_replaced = given.iter().any(|(keys, _)| keys.is_empty());
    let loader = Loader { entry, scope };
    let is_unused = is_replaced || loader.needs_registry(lookup);
    let mut value = if is_unused { Value::Null } else { loader.load(lookup).unwrap_or_default() };
    for (keys, field) in given {
        merge_at(&mut value, &keys, field);
    }
    Ok(value)
}

struct Loader<'a> {
    entry: &'a ContextEntry,
    scope: Scope<'a>,
}

impl Loader<'_> {
    fn load(&self, lookup: &Lookup) -> Result<Value, RuleError> {
        match lookup {
            Lookup::ConfigMap { name, namespace } => self.config_map(name, namespace).map_err(|cause| {
                cause.within(format_args!("failed to retrieve config map for context entry {}", self.entry.name))
            }),
            Lookup::ApiCall { method, url } => self.api_call(method, &self.text(url)?),
            Lookup::GlobalReference { name } => self.global_reference(&self.text(name)?),
            Lookup::ImageRegistry { reference } => self.image_registry(&self.text(reference)?),
        }
    }

    fn needs_registry(&self, lookup: &Lookup) -> bool {
        let is_known = |reference: String| self.scope.request.trigger.settings.answers.image(&reference).is_some();
        matches!(lookup, Lookup::ImageRegistry { reference } if !self.text(reference).is_ok_and(is_known))
    }

    fn text(&self, template: &Template) -> Result<String, RuleError> {
        let value = render(template, self.scope).map_err(|cause| unresolved(self.entry, cause))?;
        let text = value.as_str().map(str::to_owned);
        text.ok_or_else(|| unresolved(self.entry, format!("expected string, got {}", value.type_name()).into()))
    }

    /// Adds the way out that every lookup has.
    fn or_by_values(&self, cause: &impl Display) -> String {
        format!("{cause}, or set `{}` in a values file", self.entry.name)
    }

    fn apply_query(&self, data: Value) -> Result<Value, RuleError> {
        let Some(query) = &self.entry.query else { return Ok(data) };
        let found = with_staged(query, self.scope, |query| {
            let search = |expression| Ok(self.scope.request.trigger.search_answer(&query.text, expression, &data)?);
            let expression = query.expression.as_ref().map_err(|cause| RuleError::from(cause.as_str()));
            expression.and_then(search).map_err(|cause| {
                cause.within(format_args!(
                    "failed to apply JMESPath {} for context entry {}",
                    query.text, self.entry.name
                ))
            })
        });
        found.map_err(|cause| unresolved(self.entry, cause))?
    }

    fn config_map(&self, name: &Template, namespace: &Template) -> Result<Value, RuleError> {
        let (name, written) = (self.text(name)?, self.text(namespace)?);
        let home = self.scope.rule.policy.namespace.as_str();
        let namespace = [written.as_str(), home].into_iter().find(|name| !name.is_empty()).unwrap_or("default");
        if !home.is_empty() && namespace != home {
            return Err(format!(
                "context entry {}: configMap namespace \"{namespace}\" is different from policy namespace \"{home}\"",
                self.entry.name
            )
            .into());
        }
        let identity = Identity {
            api_version: "v1".into(),
            kind: "ConfigMap".into(),
            namespace: namespace.into(),
            name: name.as_str().into(),
        };
        let found = self.scope.request.trigger.cluster.get(&identity).map_err(|error| {
            self.or_by_values(&format!(
                "failed to get configmap {namespace}/{name} : {error}; add it with `--cluster-state`"
            ))
        })?;
        let found = self.scope.request.trigger.served(found);
        Ok(object! { "data" => found.field("data").clone(), "metadata" => found.field("metadata").clone() })
    }

    fn api_call(&self, method: &str, url: &str) -> Result<Value, RuleError> {
        let failed = |cause: RuleError| cause.within("failed to fetch data for APICall");
        check_namespace(url, &self.scope.rule.policy.namespace).map_err(failed)?;
        let cause = match api_call::send(method, url, self.scope.request.trigger) {
            Ok(data) => return self.apply_query(data),
            Err(cause) => cause.reworded(|cause| self.or_by_values(cause)),
        };
        let Some(default) = self.entry.default.as_ref().and_then(Template::constant) else { return Err(failed(cause)) };
        if let RuleError::Unanswered(lookup) = cause {
            self.scope.note_network_need(&format!("uses the default of `{}`: {lookup}", self.entry.name));
        }
        Ok(default.clone())
    }

    fn global_reference(&self, name: &str) -> Result<Value, RuleError> {
        let mut parts = name.split('.');
        let (name, projection) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let no_entry = || {
            format!(
                "failed to fetch entry key={name}; add the GlobalContextEntry with `--cluster-state`, \
                 or its data to `globalContextEntries` of a `--context-file`"
            )
        };
        let found = global_context::resolve(name, projection, self.scope.request.trigger);
        let data = found.and_then(|data| Ok(data.ok_or_else(no_entry)?)).map_err(|cause| {
            cause.within(format_args!("failed to marshal APICall data for context entry {}", self.entry.name))
        })?;
        self.apply_query(data)
    }

    fn image_registry(&self, reference: &str) -> Result<Value, RuleError> {
        let failed = |cause: &str| format!("failed to fetch image descriptor: {reference}, error: {cause}");
        let image = Image::parse(reference).map_err(|cause| failed(&cause))?;
        let known = self.scope.request.trigger.settings.answers.image(reference).ok_or_else(|| {
            self.scope.skip_for(&self.or_by_values(&Unanswered::Image(reference.into())));
            RuleError::Unanswered(Unanswered::Other(failed("it needs a registry").into()))
        })?;
        self.apply_query(object! {
            "configData" => known.field("config").clone(),
            "identifier" => if image.digest.is_empty() { image.tag } else { image.digest },
            "image" => reference,
            "manifest" => known.field("manifest").clone(),
            "manifestList" => known.field("imageIndex").clone(),
            "registry" => known.field("registry").clone(),
            "repository" => known.field("repository").clone(),
            "resolvedImage" => known.field("resolvedImage").clone(),
        })
    }
}

/// A Policy may call only paths inside `home`, its namespace. For a ClusterPolicy, `home` is empty.
fn check_namespace(url: &str, home: &str) -> Result<(), RuleError> {
    if home.is_empty() {
        return Ok(());
    }
    let mut segments = Vec::new();
    for segment in url.split('?').next().unwrap_or_default().split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    let namespace = match segments.as_slice() {
        ["api" | "apis", _, rest @ ..] => rest.iter().skip_while(|segment| **segment != "namespaces").nth(1),
        _ => None,
    };
    match namespace {
        Some(namespace) if *namespace == home => Ok(()),
        Some(other) => {
            Err(format!("path {url} refers to namespace {other}, which is different from the policy namespace {home}")
                .into())
        }
        None => {
            Err(format!("path {url} does not contain a namespace segment, which is required for namespaced policies")
                .into())
        }
    }
}
