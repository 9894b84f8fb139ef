//! The model and the catalogue know the same fields, and decoding goes on after a fault.

use std::any::type_name;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::node::{Decode, INLINE};
use super::*;
use crate::kube::Resource;
use crate::policy::PolicyInfo;
use crate::schema::{Schema, Shape};
use crate::source::{Document, Origin};

/// Walks the model's types and a kind's schema side by side.
#[derive(Default)]
pub(crate) struct Audit {
    declared: BTreeSet<(&'static str, &'static str)>,
    /// The declared fields that some schema has.
    confirmed: BTreeSet<(&'static str, &'static str)>,
    mismatches: BTreeSet<String>,
}

impl Audit {
    pub(super) fn field<Owner, T: Decode + ?Sized>(&mut self, schema: Schema, key: &'static str) -> Vec<&'static str> {
        if key == INLINE {
            return T::audit(schema, self);
        }
        self.declared.insert((type_name::<Owner>(), key));
        if let Some(property) = schema.property(key) {
            self.confirmed.insert((type_name::<Owner>(), key));
            self.inside::<T>(Some(property.schema));
        }
        vec![key]
    }

    pub(super) fn inside<T: Decode + ?Sized>(&mut self, schema: Option<Schema>) -> Vec<&'static str> {
        if let Some(schema) = schema.filter(|schema| schema.shape() != Shape::Any) {
            let known = T::audit(schema, self);
            // A free-form body takes every field.
            if type_name::<T>() != type_name::<Value>() {
                self.expect_all(type_name::<T>(), schema, &known);
            }
        }
        Vec::new()
    }

    pub(super) fn leaf<T: ?Sized>(&mut self, schema: Schema, fits: fn(Shape) -> bool) -> Vec<&'static str> {
        if !fits(schema.shape()) {
            self.mismatches.insert(format!("a {} is read where the schema has {:?}", type_name::<T>(), schema.shape()));
        }
        Vec::new()
    }

    fn expect_all(&mut self, owner: &str, schema: Schema, known: &[&str]) {
        let missed = schema.field_names().filter(|name| !known.contains(name));
        self.mismatches.extend(missed.map(|name| format!("{owner} lacks `{name}`")));
    }
}

#[test]
fn the_model_and_the_catalogue_know_the_same_fields() {
    let mut audit = Audit::default();
    let (classic, cel, admission) = ("kyverno.io", "policies.kyverno.io", "admissionregistration.k8s.io");
    for (group, kinds) in [
        (classic, "ClusterPolicy Policy CleanupPolicy ClusterCleanupPolicy PolicyException"),
        (cel, "ValidatingPolicy MutatingPolicy GeneratingPolicy DeletingPolicy ImageValidatingPolicy PolicyException"),
        (admission, "ValidatingAdmissionPolicy MutatingAdmissionPolicy"),
        (admission, "ValidatingAdmissionPolicyBinding MutatingAdmissionPolicyBinding"),
    ] {
        for (kind, version) in kinds.split(' ').flat_map(|kind| ["v1", "v2", "v2beta1"].map(|version| (kind, version)))
        {
            let api_version = format!("{group}/{version}");
            let Some(schema) = Schema::kyverno(&api_version, kind) else { continue };
            audit.inside::<Object>(Some(schema));
            let (model, _) = Model::decode(&crate::value::object! { "apiVersion" => api_version, "kind" => kind });
            let (spec, audit) = (schema.field("spec").unwrap(), &mut audit);
            let known = match model.spec {
                Spec::Classic(_) => ClassicSpec::audit(spec, audit),
                Spec::Cleanup(_) => CleanupSpec::audit(spec, audit),
                Spec::Binding(_) => BindingSpec::audit(spec, audit),
                Spec::Exception(_) => ExceptionSpec::audit(spec, audit),
                Spec::CelException(_) => CelExceptionSpec::audit(spec, audit),
                Spec::Cel(policy) => {
                    let own = match policy.body {
                        CelBody::Validate => Vec::new(),
                        CelBody::Mutate(_) => Mutating::audit(spec, audit),
                        CelBody::Generate(_) => Generating::audit(spec, audit),
                        CelBody::Delete(_) => Deleting::audit(spec, audit),
                        CelBody::VerifyImages(_) => ImageValidating::audit(spec, audit),
                    };
                    [CelSpec::audit(spec, audit), own].concat()
                }
                Spec::Unknown => panic!("{kind} is not decoded"),
            };
            audit.expect_all(kind, spec, &known);
        }
    }
    assert_eq!(audit.mismatches, BTreeSet::new());
    let ours_alone: Vec<_> = audit.declared.difference(&audit.confirmed).copied().collect();
    assert_eq!(ours_alone, [(type_name::<ExceptionSpec>(), "exclude")]);
}

fn decode(text: &str) -> (Arc<PolicyInfo>, Vec<String>) {
    let document = Document::whole("policy.yaml", text);
    let policy = Resource { value: crate::yaml::parse(&document).unwrap(), origin: Origin::of(Arc::new(document)) };
    let (info, faults) = PolicyInfo::decode(&policy);
    let shown = |fault: crate::source::Diagnostic| format!("{}: {}", fault.place.unwrap().line, fault.message);
    (info, faults.placed(&policy.origin).into_iter().map(shown).collect())
}

#[test]
fn a_half_typed_policy_gives_every_fault_and_all_that_can_be_read() {
    let (info, faults) = decode(
        "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  backgrund: false
  rules:
    - name: first
      match: {any: [{resources: {kinds: Pod}}]}
      validate: {patern: {}, message: x}
    - name: second
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        foreach:
          - pattern: {image: '*:*'}
",
    );
    let expected = [
        "5: unknown field `backgrund` in `spec`",
        "8: `kinds` must be a list, not a string",
        "9: unknown field `patern` in `validate`",
        "14: the `foreach` entry has no `list`",
    ];
    assert_eq!(faults, expected);
    let pattern = &info.model.rules()[1].validate.checks.loops[0].checks.pattern;
    assert_eq!(pattern.path().to_string(), "spec.rules[1].validate.foreach[0].pattern");
    assert_eq!(pattern.to_json(), r#"{"image":"*:*"}"#);
}

#[test]
fn a_blank_body_is_no_body() {
    for blank in ["generate: {clone: {}, cloneList: {}}", "generate: {synchronize: false}", "mutate: {targets: []}"] {
        let (info, faults) = decode(&format!(
            "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{rules: \
             [{{name: r, match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, {blank}, validate: {{deny: {{}}}}}}]}}}}"
        ));
        assert_eq!(faults, [""; 0]);
        assert!(matches!(info.model.rules()[0].body(), Body::Validate(_)), "{blank}");
        assert_eq!(crate::policy::autogen::classic::expand(&info.model).len(), 3, "{blank}");
    }
}

#[test]
fn conditions_are_read_in_any_letter_case() {
    let block = crate::yaml::parse_str("All: [{Key: a, OPERATOR: Equals, value: b}]").unwrap();
    let conditions = Node::<Conditions>::of(&block);
    let condition = conditions.iter().next().unwrap();
    assert_eq!((condition.left.text(), &*condition.operator), ("a", "Equals"));
    assert_eq!(condition.left.path().to_string(), "All[0].Key");
}
