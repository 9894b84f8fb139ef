//! What the ServiceAccount admission plugin adds to a new Pod.

use std::sync::LazyLock;

use super::pod::CONTAINER_LISTS;
use super::{Surroundings, at, at_mut, fill, items_mut};
use crate::value::{Map, Str, Value, object};

const MOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
pub(crate) const TOKEN_PREFIX: &str = "kube-api-access-";
/// The server ends the name in five random characters.
pub(crate) const TOKEN_NAME: &str = "kube-api-access-xxxxx";

static TOKEN_VOLUME: LazyLock<Value> = LazyLock::new(|| {
    let token = object! { "expirationSeconds" => 3607_i64, "path" => "token" };
    let authority =
        object! { "name" => "kube-root-ca.crt", "items" => vec![object! { "key" => "ca.crt", "path" => "ca.crt" }] };
    let field = object! { "apiVersion" => "v1", "fieldPath" => "metadata.namespace" };
    let namespace = object! { "items" => vec![object! { "path" => "namespace", "fieldRef" => field }] };
    let sources = vec![
        object! { "serviceAccountToken" => token },
        object! { "configMap" => authority },
        object! { "downwardAPI" => namespace },
    ];
    object! { "name" => TOKEN_NAME, "projected" => object! { "sources" => sources, "defaultMode" => 0o644_i64 } }
});

/// An account that is not at hand is taken for one with no settings.
pub(super) fn admit(pod: &mut Value, cluster: &dyn Surroundings) {
    if !at(pod, &["metadata", "annotations", "kubernetes.io/config.mirror"]).is_null() {
        return;
    }
    let namespace = Str::from(at(pod, &["metadata", "namespace"]).text());
    let Some(spec @ Value::Map(_)) = at_mut(pod, &["spec"]) else { return };
    fill(spec, &["serviceAccountName"], "default");
    fill(spec, &["serviceAccount"], "default");
    let account = cluster.service_account(&namespace, spec.field("serviceAccountName").text()).unwrap_or_default();
    let wish = |owner: &Value| owner.field("automountServiceAccountToken").as_bool();
    if wish(spec).or_else(|| wish(&account)).unwrap_or(true) {
        mount_token(spec);
    }
    if let secrets @ [_, ..] = account.field("imagePullSecrets").items() {
        let reference = |secret: &Value| match secret.field("name").text() {
            "" => Map::new().into(),
            name => object! { "name" => name },
        };
        fill(spec, &["imagePullSecrets"], secrets.iter().map(reference).collect::<Value>());
    }
}

fn mount_token(spec: &mut Value) {
    let mut names = spec.field("volumes").items().iter().map(|volume| volume.field("name").text());
    let own = names.find(|name| name.starts_with(TOKEN_PREFIX)).map(Str::from);
    let name = own.as_deref().unwrap_or(TOKEN_NAME);
    let mount = object! { "name" => name, "readOnly" => true, "mountPath" => Str::new_static(MOUNT_PATH) };
    let mut is_needed = false;
    for list in CONTAINER_LISTS {
        for container in items_mut(spec, &[list]) {
            if container.field("volumeMounts").items().iter().all(|it| it.field("mountPath").text() != MOUNT_PATH) {
                append(container, "volumeMounts", mount.clone());
                is_needed = true;
            }
        }
    }
    if is_needed && own.is_none() {
        append(spec, "volumes", TOKEN_VOLUME.clone());
    }
}

fn append(parent: &mut Value, key: &str, item: Value) {
    match at_mut(parent, &[key]) {
        Some(Value::List(items)) => items.push(item),
        _ => fill(parent, &[key], [item].into_iter().collect::<Value>()),
    }
}
