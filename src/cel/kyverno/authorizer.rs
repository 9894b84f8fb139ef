//! Kubernetes' `authorizer`: each call fills in a part of a SubjectAccessReview, and `check` hands it to the host.

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::kube::names::is_dns_subdomain;
use crate::value::{Value, object};

functions! {
    in Kubernetes;
    "<Authorizer>.serviceAccount(string, string) -> Authorizer" => service_account,
        "asks on behalf of a service account, given by namespace and name";
    "<Authorizer>.path(string) -> PathCheck" => path, "asks about a path that is no resource, such as `/healthz`";
    "<Authorizer>.group(string) -> GroupCheck" => |args, _| fill(args, Stage::Authorizer, Stage::Group, "group"),
        "asks about an API group; the core group is empty";
    "<GroupCheck>.resource(string) -> ResourceCheck" => resource, "asks about a resource type, by its plural";
    "<ResourceCheck>.subresource(string) -> ResourceCheck" => |args, _| narrow(args, "subresource"),
        "narrows the check to a subresource";
    "<ResourceCheck>.namespace(string) -> ResourceCheck" => |args, _| narrow(args, "namespace"),
        "narrows the check to a namespace";
    "<ResourceCheck>.name(string) -> ResourceCheck" => |args, _| narrow(args, "name"),
        "narrows the check to one object";
    "<ResourceCheck>.fieldSelector(string) -> ResourceCheck" => |args, _| narrow(args, "fieldSelector"),
        "adds a field selector, which RBAC ignores";
    "<ResourceCheck>.labelSelector(string) -> ResourceCheck" => |args, _| narrow(args, "labelSelector"),
        "adds a label selector, which RBAC ignores";
    "<PathCheck|ResourceCheck>.check(string) -> Decision" => check, "decides whether a verb is allowed", impure;
    "<Decision>.allowed() -> bool" => |args, _| Ok(status(args)?.field("allowed").into()),
        "tests whether the answer is yes";
    "<Decision>.reason() -> string" => |args, _| Ok(status(args)?.field("reason").text().into()), "says why";
    "<Decision>.errored() -> bool" => |args, _| Ok(status(args)?.get("evaluationError").is_some().into()),
        "tests whether the check itself failed";
    "<Decision>.error() -> string" => |args, _| Ok(status(args)?.field("evaluationError").text().into()),
        "says how the check failed, if it did";
}

const RESOURCE: &str = "resourceAttributes";
const PATH: &str = "nonResourceAttributes";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Authorizer,
    Path,
    Group,
    Resource,
    Decision,
}

#[derive(Clone, Debug, PartialEq)]
struct Review {
    stage: Stage,
    /// The review's `spec`, or its `status` once it is decided. An authorizer's holds the request's own resource.
    fields: Value,
}

/// The `authorizer` of an admission request.
pub(crate) fn authorizer(request: &Value) -> Val {
    let (user, resource) = (request.field("userInfo"), request.field("resource"));
    let attributes = object! {
        "group" => resource.field("group").text(),
        "resource" => resource.field("resource").text(),
        "subresource" => request.field("subResource").text(),
        "namespace" => request.field("namespace").text(),
        "name" => request.field("name").text(),
    };
    let fields = object! {
        "user" => user.field("username").text(),
        "groups" => user.field("groups").clone(),
        RESOURCE => attributes,
    };
    Val::opaque(Review { stage: Stage::Authorizer, fields })
}

impl Opaque for Review {
    fn type_name(&self) -> &'static str {
        match self.stage {
            Stage::Authorizer => "kubernetes.authorization.Authorizer",
            Stage::Path => "kubernetes.authorization.PathCheck",
            Stage::Group => "kubernetes.authorization.GroupCheck",
            Stage::Resource => "kubernetes.authorization.ResourceCheck",
            Stage::Decision => "kubernetes.authorization.Decision",
        }
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast() == Some(self)
    }

    fn to_value(&self) -> Value {
        self.fields.clone()
    }

    fn field(&self, name: &str) -> Option<Val> {
        (self.stage == Stage::Authorizer && name == "requestResource")
            .then(|| Val::opaque(Self { stage: Stage::Resource, fields: self.fields.clone() }))
    }
}

fn fields_at(stage: Stage, receiver: &Val) -> Result<&Value, Error> {
    let review = receiver.downcast::<Review>().filter(|review| review.stage == stage);
    review.map(|review| &review.fields).ok_or(Error::NoOverload)
}

/// Sets the attribute `key` to the argument, which takes the review from one stage to the next.
fn fill(arguments: &[Val], from: Stage, to: Stage, key: &str) -> Result<Val, Error> {
    let [receiver, Val::String(text)] = arguments else { return Err(Error::NoOverload) };
    let mut fields = fields_at(from, receiver)?.clone();
    if let (Stage::Authorizer, Some(fields)) = (from, fields.as_map_mut()) {
        fields.remove(RESOURCE);
    }
    if matches!(key, "path" | "resource") && text.trim().is_empty() {
        return Err(Error::failed(format_args!("{key} must not be empty")));
    }
    fields.set(&[if to == Stage::Path { PATH } else { RESOURCE }, key], text.clone().into());
    Ok(Val::opaque(Review { stage: to, fields }))
}

fn path(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    fill(arguments, Stage::Authorizer, Stage::Path, "path")
}

fn resource(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    fill(arguments, Stage::Group, Stage::Resource, "resource")
}

fn narrow(arguments: &[Val], key: &str) -> Result<Val, Error> {
    fill(arguments, Stage::Resource, Stage::Resource, key)
}

fn service_account(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [receiver, Val::String(namespace), Val::String(name)] = arguments else { return Err(Error::NoOverload) };
    let mut fields = fields_at(Stage::Authorizer, receiver)?.clone();
    if !is_dns_subdomain(name) {
        return Err(Error::failed("Invalid service account name"));
    }
    if !is_dns_subdomain(namespace) || namespace.contains('.') || namespace.len() > 63 {
        return Err(Error::failed("Invalid service account namespace"));
    }
    let groups = vec![Value::from("system:serviceaccounts"), format!("system:serviceaccounts:{namespace}").into()];
    fields.set(&["user"], format!("system:serviceaccount:{namespace}:{name}").into());
    fields.set(&["groups"], groups.into());
    Ok(Val::opaque(Review { stage: Stage::Authorizer, fields }))
}

fn check(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    /// Each check reads every binding.
    const COST: usize = 1000;
    let [receiver, Val::String(verb)] = arguments else { return Err(Error::NoOverload) };
    let (attributes, mut spec) = match fields_at(Stage::Path, receiver) {
        Ok(_) if verb.trim().is_empty() => return Err(Error::failed("must specify an HTTP request verb")),
        Ok(spec) => (PATH, spec.clone()),
        Err(_) => (RESOURCE, fields_at(Stage::Resource, receiver)?.clone()),
    };
    call.charge(COST)?;
    spec.set(&[attributes, "verb"], verb.clone().into());
    Ok(Val::opaque(Review { stage: Stage::Decision, fields: call.host.authorize(&spec) }))
}

fn status(arguments: &[Val]) -> Result<&Value, Error> {
    fields_at(Stage::Decision, arguments.first().ok_or(Error::NoOverload)?)
}
