//! What each kind of policy declares to CEL: its functions, its rules, and the types of its globals.
//!
//! Kubernetes' own kinds follow the API server 1.34, and the others Kyverno 1.19.

use super::types::{BOOL, INT, STRING, Ty};
use crate::cel::signature::Overload;
use crate::cel::tree::{Fold, Loop};
use crate::cel::{Function, Global, Library, protobuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    ValidatingAdmission,
    MutatingAdmission,
    Validating,
    Mutating,
    Generating,
    Deleting,
    ImageValidating,
    /// Whatever some kind of policy has. It is for an expression that could serve any.
    Any,
}

impl Dialect {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::ValidatingAdmission => "a ValidatingAdmissionPolicy",
            Self::MutatingAdmission => "a MutatingAdmissionPolicy",
            Self::Validating => "a ValidatingPolicy",
            Self::Mutating => "a MutatingPolicy",
            Self::Generating => "a GeneratingPolicy",
            Self::Deleting => "a DeletingPolicy",
            Self::ImageValidating => "an ImageValidatingPolicy",
            Self::Any => "a policy",
        }
    }

    /// Whether the API server compiles it, and not Kyverno.
    pub(crate) fn is_native(self) -> bool {
        matches!(self, Self::ValidatingAdmission | Self::MutatingAdmission)
    }

    /// Whether it builds on the API server's environment, which works out constants when it compiles.
    pub(super) fn extends_kubernetes(self) -> bool {
        !matches!(self, Self::Generating | Self::Deleting)
    }

    pub(super) fn allows_mixed_literals(self) -> bool {
        matches!(self, Self::Generating | Self::Any)
    }

    /// Whether `orValue` takes any two values.
    pub(super) fn has_loose_fallback(self) -> bool {
        !self.is_native() && self != Self::ImageValidating
    }

    pub(super) fn has_patch_types(self) -> bool {
        matches!(self, Self::MutatingAdmission | Self::Mutating | Self::Deleting | Self::Any)
    }

    pub(super) fn has_type_name(self, name: &str) -> bool {
        !(self.is_native() && name.starts_with("kubernetes."))
    }

    pub(super) fn has_loop(self, each: &Loop) -> bool {
        !(self.is_native() && !each.binds_two && (each.fold == Fold::SortBy || each.name == "existsOne"))
    }

    pub(super) fn has(self, function: &Function, overload: &Overload) -> bool {
        let namespace = function.name.split_once('.').map_or("", |(namespace, _)| namespace);
        match (function.library, namespace, function.name) {
            _ if self == Self::Any => true,
            (_, "jsonpatch", _) => matches!(self, Self::MutatingAdmission | Self::Mutating),
            (_, _, "reverse") if overload.result.is("string") => false,
            (_, _, "sign") => !overload.is_method,
            (Library::Kyverno, ..)
            | (_, "math" | "base64" | "regex" | "lists", _)
            | (_, _, "slice" | "flatten" | "distinct" | "reverse" | "sort")
                if self.is_native() =>
            {
                false
            }
            (_, "generator", _) => self == Self::Generating,
            (_, "user", _) => self.extends_kubernetes(),
            (_, "x509", _) => self != Self::ImageValidating,
            (_, _, "verifyImageSignatures" | "verifyAttestationSignatures" | "getImageData" | "extractPayload") => {
                self == Self::ImageValidating
            }
            _ => true,
        }
    }

    /// The fields of a struct that is declared to CEL, or `None` if `name` is no struct.
    pub(super) fn fields(self, name: &str) -> Option<impl Iterator<Item = (&'static str, &'static str)> + use<>> {
        let own = STRUCTS.iter().find(|(known, _)| *known == name).map(|(_, fields)| *fields);
        let fields = own.or_else(|| Some(protobuf::named(name)?.fields))?;
        let added = if name == "AdmissionRequest" && !self.is_native() { "object:dyn oldObject:dyn" } else { "" };
        Some(fields.split(' ').chain(added.split(' ')).filter_map(|field| field.split_once(':')))
    }
}

/// Whether it leaves out the namespace, as only a namespaced policy may.
pub(super) fn implies_namespace(function: &Function, overload: &Overload) -> bool {
    let count = |name| overload.parameters.iter().filter(|parameter| parameter.is(name)).count();
    let names = || count("string") + 2 * count("GroupVersionResource");
    match function.name {
        "generator.apply" => names() == 0,
        "resource.list" => names() == 2,
        "resource.get" => names() == 3,
        _ => false,
    }
}

/// `[]` is a list, and `{}` a map from strings.
const STRUCTS: [(&str, &str); 12] = [
    (
        "AdmissionRequest",
        "operation:string name:string namespace:string userInfo:UserInfo kind:GroupVersionKind \
         resource:RequestResource subResource:string requestKind:GroupVersionKind requestResource:RequestResource \
         requestSubResource:string dryRun:bool options:dyn",
    ),
    ("UserInfo", "username:string uid:string groups:[]string extra:{}[]string"),
    ("GroupVersionKind", "group:string version:string kind:string"),
    ("RequestResource", "group:string version:string resource:string"),
    ("Namespace", "metadata:NamespaceMetadata spec:NamespaceSpec status:NamespaceStatus"),
    (
        "NamespaceMetadata",
        "name:string generateName:string namespace:string labels:{}string annotations:{}string UID:string \
         creationTimestamp:timestamp deletionGracePeriodSeconds:int deletionTimestamp:timestamp generation:int \
         resourceVersion:string finalizers:[]string",
    ),
    ("NamespaceSpec", "finalizers:[]string"),
    ("NamespaceStatus", "conditions:[]NamespaceCondition phase:string"),
    ("NamespaceCondition", "status:string type:string lastTransitionTime:timestamp message:string reason:string"),
    ("Exceptions", "allowedImages:[]string allowedValues:[]string"),
    ("ServiceAccount", "Name:string Namespace:string"),
    ("JSONPatch", "op:string path:string from:string value:dyn"),
];

/// Reads a type in the notation of `STRUCTS`.
pub(super) fn declared(text: &'static str) -> Ty {
    match text.split_at_checked(2) {
        Some(("[]", item)) => declared(item).list(),
        Some(("{}", value)) => STRING.map_to(declared(value)),
        _ if text == "dyn" => Ty::Dyn,
        _ => Ty::Plain(text),
    }
}

pub(super) fn type_of(global: Global) -> Ty {
    declared(match global {
        Global::Object | Global::OldObject | Global::Params => "dyn",
        Global::Request => "AdmissionRequest",
        Global::NamespaceObject => "Namespace",
        Global::Authorizer => "Authorizer",
        Global::Exceptions => "Exceptions",
        Global::Images => "{}[]string",
        Global::Attestors => "{}dyn",
        Global::Attestations => "{}string",
        Global::Ref => "string",
    })
}

/// What the field that holds an expression takes. A cluster wants just that type, and so `dyn` will not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Any,
    /// Of any type, for an entry of `variables`.
    Variable,
    Bool,
    Message,
    Annotation,
    Images,
    Object,
    Patches,
}

impl Wanted {
    /// The message and help for a result of another type.
    pub(super) fn refusal(self, result: &Ty) -> Option<(String, &'static str)> {
        const CONVERT: &str = "convert the value with `string(...)`";
        const BUILD: &str = "make the expression build a value of that type";
        let (fits, wanted, help) = match self {
            Self::Any | Self::Variable => return None,
            Self::Bool if *result == INT => (false, "a bool", "compare the value, as with `> 0`"),
            Self::Bool => (*result == BOOL, "a bool", "compare the value, as with `== true`"),
            Self::Message => (*result == STRING, "a string", CONVERT),
            Self::Annotation => (matches!(result, Ty::Plain("string" | "null")), "a string or null", CONVERT),
            Self::Images => ([STRING.list(), Ty::Dyn.list(), Ty::Dyn].contains(result), "a list of strings", BUILD),
            Self::Object => (matches!(result, Ty::Object(name) if name == "Object"), "an `Object{}`", BUILD),
            Self::Patches => (*result == Ty::Plain("JSONPatch").list(), "a list of `JSONPatch{}`", BUILD),
        };
        (!fits && !result.is_unsure())
            .then(|| (format!("the expression must give {wanted}, but its type is `{result}`"), help))
    }
}
