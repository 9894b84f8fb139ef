//! Warns of kinds and plurals that do not exist, and gives the type of what is matched.
//!
//! Any name may be a custom kind, so only a name in a built-in group, or a near miss of a built-in name, is suspect.

use crate::kube::kinds::{self, KindInfo};
use crate::kube::split_api_version;
use crate::kube::wildcard::{has_wildcard, matches};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Constraints, Faults, List, Mark, Node, ObjectName, ResourceRule, Sited};
use crate::schema::Schema;
use crate::schema::typed::{Definitions, Typed};
use crate::source::Help;
use crate::source::spelling::suggest;

/// Kinds that only a subresource serves, which the table of kinds leaves out.
const SUBRESOURCE_KINDS: [&str; 3] = ["Eviction", "Scale", "TokenRequest"];

/// The subresources of all built-in kinds.
const SUBRESOURCES: [&str; 14] = [
    "approval",
    "attach",
    "binding",
    "ephemeralcontainers",
    "eviction",
    "exec",
    "finalize",
    "log",
    "portforward",
    "proxy",
    "resize",
    "scale",
    "status",
    "token",
];

/// Checks a classic `match` or `exclude`.
pub(super) fn clause(clause: &Clause, faults: &mut Faults) -> Typed {
    let any_kind = clause.any.iter().any(|filter| filter.resources.kinds.is_empty()).then(Typed::unknown);
    let named = clause.filters().flat_map(|filter| filter.resources.kinds.iter());
    Typed::union(named.map(|kind| selector(&KindSelector::parse(kind), kind, faults)).chain(any_kind))
}

/// Checks an entry of `mutate.targets`.
pub(super) fn target(target: &ObjectName, faults: &mut Faults) -> Typed {
    let (kind, api_version) = (&target.kind, &*target.api_version);
    if kind.contains("{{") || api_version.contains("{{") {
        return Typed::unknown();
    }
    let mut wanted = KindSelector::parse(kind);
    if let (group, version) = split_api_version(api_version)
        && !group.is_empty()
    {
        (wanted.group, wanted.version) = (group.into(), version.into());
    }
    selector(&wanted, kind, faults)
}

fn selector(wanted: &KindSelector, site: &Node<str>, faults: &mut Faults) -> Typed {
    let KindSelector { group, version, kind, subresource, .. } = wanted;
    if kind.is_empty() || has_wildcard(kind) || SUBRESOURCE_KINDS.contains(&kind.as_str()) {
        return Typed::unknown();
    }
    let namesakes = || kinds::all().filter(|info| info.kind == kind);
    if let Some(typed) = served(namesakes().filter(|info| matches(group, info.group)), &[version]) {
        if !subresource.is_empty() && !SUBRESOURCES.iter().any(|known| matches(subresource, known)) {
            let message = format!("`{kind}` has no subresource `{subresource}`");
            faults.warn(Mark::Value(site), "unknown-kind", message, suggest(subresource, &SUBRESOURCES));
        }
        return if subresource.is_empty() { typed } else { Typed::unknown() };
    }
    let whole = site.strip_suffix(subresource.as_str()).unwrap_or(site).trim_end_matches('/');
    let help = match (kinds::named(kind), near_miss(kind, |info| info.kind)) {
        _ if !has_wildcard(group) && !is_builtin(group) => None,
        // Here the group and the version are fields of their own.
        (Some(info), _) if site.key() == "kind" => {
            is_builtin(group).then(|| format!("did you mean `{}`?", full_name(info)).into())
        }
        (Some(info), _) => is_builtin(group).then(|| Help::did_you_mean(whole, &full_name(info))),
        // `apps/Deployment` reads as a kind and its subresource.
        _ if let Some(info) = kinds::named(subresource) => Some(Help::did_you_mean(site, &full_name(info))),
        (None, Some(info)) => Some(Help::did_you_mean(kind, info.kind)),
        _ if kind.starts_with(char::is_lowercase) => Some("write the kind as its manifests do, with a capital".into()),
        _ => is_builtin(group).then(|| "check the kind against `kubectl api-resources`".into()),
    };
    if let Some(help) = help {
        let name = if site.key() == "kind" && is_builtin(group) {
            format!("{group}/{version}/{kind}")
        } else {
            site.to_string()
        };
        faults.warn(Mark::Value(site), "unknown-kind", format!("there is no kind `{name}`"), help);
    }
    Typed::unknown()
}

/// Checks the `matchConstraints` of a CEL policy.
pub(super) fn constraints(constraints: &Constraints, definitions: &Definitions, faults: &mut Faults) -> Typed {
    let mut check = |rules: &List<ResourceRule>| {
        let resources = rules.iter().flat_map(|rule| rule.resources.iter().map(move |resource| (rule, resource)));
        Typed::union(resources.map(|(rule, resource)| plural(rule, resource, definitions, faults)))
    };
    check(&constraints.exclusions);
    let typed = check(&constraints.rules);
    if constraints.rules.is_given() { typed } else { Typed::unknown() }
}

fn plural(rule: &ResourceRule, site: &Node<str>, definitions: &Definitions, faults: &mut Faults) -> Typed {
    let (groups, versions) = (Vec::from_iter(rule.groups.texts()), Vec::from_iter(rule.versions.texts()));
    let (name, subresource) = site.split_once('/').unwrap_or((site, ""));
    if has_wildcard(name) || groups.is_empty() || versions.is_empty() {
        return Typed::unknown();
    }
    let namesakes = || kinds::all().filter(|info| info.plural == name);
    let in_groups = namesakes().filter(|info| groups.iter().any(|group| matches(group, info.group)));
    if let Some(typed) = served(in_groups, &versions).or_else(|| definitions.served(&groups, &versions, name)) {
        return if matches!(subresource, "" | "status" | "ephemeralcontainers") { typed } else { Typed::unknown() };
    }
    let is_closed = groups.iter().all(|group| is_builtin(group));
    let help = match (namesakes().min_by_key(|info| info.group == "extensions"), near_miss(name, |info| info.plural)) {
        (Some(info), _) => is_closed.then(|| {
            let version = info.versions().next().unwrap_or("*");
            format!("`{name}` needs `apiGroups: [\"{}\"]` and `apiVersions: [{version}]`", info.group).into()
        }),
        (None, Some(info)) if is_closed || groups.contains(&"*") => Some(Help::did_you_mean(name, info.plural)),
        _ if name.contains(char::is_uppercase) => Some("write the plural, in lower case".into()),
        _ => is_closed.then(|| "check the plural against `kubectl api-resources`".into()),
    };
    if let Some(help) = help {
        let message = format!("there is no resource `{name}` in these `apiGroups` and `apiVersions`");
        faults.warn(Mark::Value(site), "unknown-kind", message, help);
    }
    Typed::unknown()
}

/// The type of `kinds` in `versions`, or `None` if there is no such pair.
fn served(kinds: impl Iterator<Item = &'static KindInfo>, versions: &[&str]) -> Option<Typed> {
    let mut types = Vec::new();
    for info in kinds {
        for version in info.versions().filter(|known| versions.iter().any(|wanted| matches(wanted, known))) {
            let schema = Schema::builtin(format!("{}/{version}", info.group).trim_start_matches('/'), info.kind);
            types.push(schema.map_or_else(Typed::unknown, Typed::of));
        }
    }
    (!types.is_empty()).then(|| Typed::union(types))
}

/// Whether it is one of Kubernetes' own groups, all of whose kinds are known.
fn is_builtin(group: &str) -> bool {
    !group.ends_with("kyverno.io") && group != "wgpolicyk8s.io" && kinds::all().any(|info| info.group == group)
}

fn full_name(info: &KindInfo) -> String {
    let name = format!("{}/{}/{}", info.group, info.versions().next().unwrap_or("*"), info.kind);
    name.trim_start_matches('/').to_owned()
}

/// The built-in kind that `word` names in another case or number, or with one slip.
fn near_miss(word: &str, name_of: fn(&KindInfo) -> &'static str) -> Option<&'static KindInfo> {
    let word = word.to_lowercase();
    let is_slip = |info: &&KindInfo| {
        let name = name_of(info).to_lowercase();
        // Short words are one letter apart by chance, as `Rule` and `Role` are, so there only a swap counts.
        let is_swap = || strsim::levenshtein(&word, &name) == 2;
        strsim::osa_distance(&word, &name) == 1 && (name.len() > 5 || is_swap())
    };
    let respelt = kinds::all().find(|info| info.plural == word || info.kind.eq_ignore_ascii_case(&word));
    respelt.or_else(|| kinds::all().find(is_slip))
}
