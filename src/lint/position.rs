//! What the walks over a policy know at one place in it, for an editor.

use super::{cel, classic};
use crate::cel::{Dialect, Global, Inferred};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Faults, Model, Spec};
use crate::schema::typed::{Definitions, Typed};
use crate::value::{Path, Str};

pub(crate) struct Position<'a> {
    pub(super) path: &'a Path,
    pub(super) definitions: &'a Definitions,
    /// How deep the part lies that gave `names`.
    pub(super) depth: usize,
    /// The root of a JMESPath query here, where the policy has variables.
    pub(crate) names: Option<Typed>,
    /// Whether the query reads variables, and not the answer of a lookup.
    pub(crate) reads_variables: bool,
    /// What this part of a pattern or a patch applies to.
    pub(crate) subject: Option<Typed>,
    pub(crate) cel: Option<CelScope>,
}

/// What a CEL expression can read.
pub(crate) struct CelScope {
    pub(crate) dialect: Dialect,
    pub(crate) globals: &'static [Global],
    pub(crate) schemas: Typed,
    pub(crate) names: Vec<Str>,
    pub(crate) variables: Vec<Inferred>,
}

impl<'a> Position<'a> {
    pub(crate) fn of(model: &Model, path: &'a Path, definitions: &'a Definitions) -> Self {
        let mut found =
            Self { path, definitions, depth: 0, names: None, reads_variables: true, subject: None, cel: None };
        let (faults, position) = (&mut Faults::default(), Some(&mut found));
        match &model.spec {
            Spec::Classic(spec) => _ = classic::policy(spec, definitions, faults, position),
            Spec::Cleanup(spec) => _ = classic::cleanup(spec, faults, position),
            Spec::Exception(spec) => _ = classic::exception(spec, faults, position),
            Spec::Cel(policy) => cel::policy(policy, definitions, faults, position),
            Spec::CelException(spec) => cel::exception(spec, faults, position),
            Spec::Binding(_) | Spec::Unknown => {}
        }
        found
    }

    /// `object`, and the custom kinds that `matched` names. A name alone is too unsure for a finding, but not for a hint.
    pub(super) fn with_custom_kinds(&self, object: Typed, matched: &Clause) -> Typed {
        let mut types = vec![object];
        for kind in matched.filters().flat_map(|filter| filter.resources.kinds.iter()) {
            let KindSelector { group, version, kind, .. } = KindSelector::parse(kind);
            for known in self.definitions.kinds().filter(|known| known.kind == kind) {
                if crate::kube::wildcard::matches(&group, known.group) {
                    types.extend(self.definitions.served(&[known.group], &[&version], known.plural));
                }
            }
        }
        Typed::union(types)
    }
}
