//! The variables that Kyverno gives to every policy.

use crate::schema::typed::Typed;

/// Each name, the member of JMESPath's root that has it (`-` if a rule's walk or CEL supplies it), and what it holds.
const VARIABLES: [(&str, &str, &str); 46] = [
    ("request", "-", "The admission request."),
    ("object", "-", "The object in the request; null when it is being deleted."),
    ("oldObject", "-", "The object as it was; null when it is being created."),
    ("namespaceObject", "-", "The Namespace of the object; null for a cluster-wide one."),
    ("params", "-", "The object that `paramRef` names."),
    ("authorizer", "-", "Asks what the user is allowed to do."),
    ("exceptions", "-", "What the matching exceptions allow."),
    ("attestors", "-", "The policy's attestors, by name."),
    ("attestations", "-", "The policy's attestations, by name."),
    ("ref", "-", "The reference of the image."),
    ("variables", "-", "The policy's variables, by name."),
    ("target", "-", "The existing object that is changed or deleted."),
    ("element", "-", "The current item of the `foreach` list."),
    ("elementIndex", "-", "The place of the current item in the `foreach` list, from 0."),
    ("images", "", "The images of the object's containers."),
    ("serviceAccountName", "", "The name of the service account that makes the request."),
    ("serviceAccountNamespace", "", "The namespace of the service account that makes the request."),
    ("operation", "request", "`CREATE`, `UPDATE`, `DELETE` or `CONNECT`."),
    ("name", "request", "The name."),
    ("namespace", "request", "The namespace."),
    ("uid", "request", "The unique id."),
    ("kind", "request", "The kind."),
    ("resource", "request", "The resource that is asked for."),
    ("subResource", "request", "The subresource that is asked for, if any."),
    ("requestKind", "request", "The kind as it was sent, before any conversion."),
    ("requestResource", "request", "The resource as it was sent, before any conversion."),
    ("requestSubResource", "request", "The subresource as it was sent."),
    ("userInfo", "request", "The user who makes the request."),
    ("roles", "request", "The user's roles, as `namespace:name`."),
    ("clusterRoles", "request", "The user's cluster roles."),
    ("dryRun", "request", "Whether nothing will be stored."),
    ("options", "request", "The options of the operation."),
    ("username", "userInfo", "The name of the user."),
    ("uid", "userInfo", ""),
    ("groups", "userInfo", "The groups that the user belongs to."),
    ("extra", "userInfo", "Further facts about the user, from the authenticator."),
    ("group", "kind", "The API group."),
    ("version", "kind", "The API version."),
    ("kind", "kind", ""),
    ("group", "resource", ""),
    ("version", "resource", ""),
    ("resource", "resource", ""),
    ("containers", "images", "The image of each container, by its name."),
    ("initContainers", "images", "The image of each init container, by its name."),
    ("ephemeralContainers", "images", "The image of each ephemeral container, by its name."),
    ("allowedImages", "-", "The `images` of the matching exceptions."),
];

pub(super) fn describe(name: &str) -> Option<&'static str> {
    VARIABLES.iter().find(|(known, ..)| *known == name).map(|(.., description)| *description)
}

/// `typed`, which is the variable `owner` or else the root, with the members that it always has.
pub(super) fn with_builtin(mut typed: Typed, owner: &str) -> Typed {
    for (name, ..) in VARIABLES.iter().filter(|(_, parent, _)| *parent == owner) {
        if !typed.members().any(|(known, _)| known == name) {
            let member = if *name == owner { Typed::unknown() } else { with_builtin(Typed::unknown(), name) };
            typed = typed.with_member(name, member);
        }
    }
    typed
}
