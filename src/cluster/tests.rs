//! Reads and writes through the fake client.

use std::sync::{Arc, Mutex};

use super::*;
use crate::kube::selector::Selector;
use crate::kube::{Identity, Resource};
use crate::source::{Document, Origin};
use crate::value::Value;

fn yaml(text: &str) -> Value {
    crate::yaml::parse(&Document::whole("test.yaml", text)).unwrap()
}

/// `id` is `apiVersion Kind namespace/name`, where any part may be empty.
fn identity(id: &str) -> Identity {
    let [api_version, kind, namespace, name] = {
        let (api_version, rest) = id.split_once(' ').unwrap();
        let parts: Vec<_> = rest.split([' ', '/']).collect();
        [api_version, parts[0], parts[1], parts[2]].map(Into::into)
    };
    Identity { api_version, kind, namespace, name }
}

/// `rest` is a flow map, whose `metadata` gains the name and namespace.
fn object(id: &str, rest: &str) -> Value {
    let (id, mut object) = (identity(id), yaml(rest));
    object.set(&["apiVersion"], id.api_version.into());
    object.set(&["kind"], id.kind.into());
    object.set(&["metadata", "name"], id.name.into());
    if !id.namespace.is_empty() {
        object.set(&["metadata", "namespace"], id.namespace.into());
    }
    object
}

fn resources(objects: &[(&str, &str)]) -> Vec<Resource> {
    let origin = Origin::of(Arc::new(Document::whole("test.yaml", "")));
    objects.iter().map(|(id, rest)| Resource { value: object(id, rest), origin: origin.clone() }).collect()
}

fn names(objects: &[Value]) -> String {
    objects.iter().map(|object| Identity::of(object).name).collect::<Vec<_>>().join(" ")
}

/// Returns the needles that the snapshot asked for.
fn with_cluster(test: impl FnOnce(&Client<'_>)) -> Vec<String> {
    let existing = resources(&[
        ("v1 ConfigMap /a", "{data: {from: first}}"),
        ("v1 ConfigMap shop/c", "{metadata: {uid: u1, labels: {app: web}}, data: {x: '1'}}"),
        ("v1 ConfigMap default/a", "{data: {from: cluster}}"),
        ("v1 ConfigMap shop/b", "{metadata: {labels: {app: db}}}"),
        ("v1 Namespace /shop", "{}"),
        ("apps/v1 Deployment shop/web", "{spec: {replicas: 3}, status: {replicas: 2}}"),
    ]);
    let definition =
        "{spec: {group: a.io, scope: Cluster, names: {kind: Mouse, plural: mice}, versions: [{name: v1}]}}";
    let checked = resources(&[
        ("v1 ConfigMap /a", "{data: {from: input}}"),
        ("apiextensions.k8s.io/v1 CustomResourceDefinition /mice.a.io", definition),
        ("a.io/v1 Mouse stray/m", "{}"),
        ("b.io/v1 Gateway shop/g", "{}"),
        ("b.io/v1 CustomResourceDefinition shop/namesake", "{}"),
    ]);
    let needles = Mutex::new(Vec::new());
    let inputs = |needle: &str| {
        needles.lock().unwrap().push(needle.to_owned());
        checked.iter().filter(|resource| resource.value.to_json().contains(needle)).cloned().collect()
    };
    test(&Client::new(&Snapshot::new(existing.into_iter().map(Existing::from).collect(), &inputs, "default".into())));
    needles.into_inner().unwrap()
}

#[test]
fn an_input_wins_a_lookup_and_the_existing_object_is_the_old_one() {
    let needles = with_cluster(|client| {
        let id = identity("v1 ConfigMap /a");
        let source = |object: Value| object.field("data").field("from").clone();
        assert_eq!(source(client.get(&id).unwrap()), "input".into());
        assert_eq!(source(client.snapshot().existing_object(&id).unwrap()), "cluster".into());
        assert!(client.get(&identity("v1 ConfigMap shop/b")).is_ok());
        let existing: Vec<_> = client.snapshot().existing().iter().map(Existing::value).collect();
        assert_eq!(names(&existing), "c a b shop web");
    });
    assert_eq!(needles, ["ConfigMap"]);
}

#[test]
fn inputs_are_not_read_without_a_lookup() {
    let needles = with_cluster(|client| {
        let (_, id) = client.snapshot().as_stored(&object("v1 Pod /p", "{}"));
        assert_eq!((id.namespace.as_str(), client.snapshot().existing_object(&id)), ("default", None));
    });
    assert!(needles.is_empty(), "{needles:?}");
}

#[test]
fn get_settles_group_and_scope() {
    with_cluster(|client| {
        for (id, expected) in [
            ("apps/v1beta1 Deployment shop/web", "shop/Deployment/web"),
            (" Deployment shop/web", "shop/Deployment/web"),
            (" Mouse other/m", "Mouse/m"),
            ("v1 Namespace other/shop", "Namespace/shop"),
            ("apps/v1 Deployment /web", r#"deployments.apps "web" not found"#),
            ("v1 ConfigMap shop/x", r#"configmaps "x" not found"#),
            ("a.io/v1 Mouse /x", r#"mice.a.io "x" not found"#),
        ] {
            let found = client.get(&identity(id)).map(|object| Identity::of(&object).to_string());
            assert_eq!(found.unwrap_or_else(|error| error.to_string()), expected);
        }
    });
}

#[test]
fn writes_show_in_their_own_client_alone() {
    with_cluster(|client| {
        let all = |client: &Client<'_>| names(&client.list(&ListQuery { kind: "ConfigMap", ..ListQuery::default() }));
        let new = object("v1 ConfigMap shop/bb", "{}");
        assert!(matches!(client.update(&new), Err(Error::NotFound(_))));
        client.create(&new).unwrap();
        assert_eq!(client.create(&new), Err(Error::AlreadyExists(r#"configmaps "bb" already exists"#.into())));
        assert!(matches!(client.create(&object("v1 ConfigMap shop/", "{}")), Err(Error::Invalid(_))));
        client.delete(&identity("v1 ConfigMap shop/b")).unwrap();
        assert!(matches!(client.delete(&identity("v1 ConfigMap shop/b")), Err(Error::NotFound(_))));
        let updated = client.update(&object("v1 ConfigMap shop/c", "{metadata: {uid: u2}, data: {z: '2'}}"));
        assert_eq!(updated.unwrap(), object("v1 ConfigMap shop/c", "{metadata: {uid: u1}, data: {z: '2'}}"));
        assert_eq!([all(client), all(&Client::new(client.snapshot()))], ["a bb c", "a b c"]);
    });
}

/// Enough Services for a listing to use its indexes: `web-N` in `team-(N % 3)`.
fn with_services(test: impl FnOnce(&Client<'_>)) {
    let service = |index: usize| {
        let labels = format!("{{app: web-{index}, half: h{}{}}}", index % 2, if index < 2 { ", old: ''" } else { "" });
        let spec = if index.is_multiple_of(25) { "{type: NodePort}" } else { "{}" };
        (
            format!("v1 Service team-{}/web-{index}", index % 3),
            format!("{{metadata: {{labels: {labels}}}, spec: {spec}}}"),
        )
    };
    let services: Vec<_> = (0..60).map(service).collect();
    let existing = resources(&services.iter().map(|(id, rest)| (&**id, &**rest)).collect::<Vec<_>>());
    let existing = existing.into_iter().map(Existing::from).collect();
    test(&Client::new(&Snapshot::new(existing, &|_| Vec::new(), "default".into())));
}

#[test]
fn an_index_leaves_few_candidates_and_loses_none() {
    with_services(|client| {
        let (snapshot, shelf) = (client.snapshot(), client.snapshot().shelf("Service"));
        for (namespace, name_pattern, labels, fields, expected, candidates) in [
            ("", "", "app=web-7", "", "web-7", 1),
            ("", "", "half=h1,app in (web-7,web-6,web-3,none)", "", "web-3 web-7", 3),
            ("", "", "old", "", "web-0 web-1", 2),
            ("", "", "old=", "", "web-0 web-1", 2),
            ("team-1", "", "old,half!=h0", "", "web-1", 1),
            ("team-2", "", "app=web-7", "", "", 0),
            ("", "", "", "metadata.name=web-59", "web-59", 1),
            ("", "", "", "spec.type=NodePort,metadata.namespace!=team-1", "web-0 web-50", 3),
            ("", "", "old", "spec.type=", "web-1", 2),
            ("", "web-5", "", "", "web-5", 1),
            ("team-0", "web-5?", "", "", "web-51 web-54 web-57", 3),
            ("", "*-59", "", "", "web-59", 60),
        ] {
            let (labels, fields) = (Selector::parse(labels).unwrap(), FieldSelector::parse(fields).unwrap());
            let (labels, fields) = (Some(&labels), Some(&fields));
            let query = ListQuery { kind: "Service", namespace, name_pattern, labels, fields, ..ListQuery::default() };
            assert_eq!(names(&client.list(&query)), expected, "{labels:?} {fields:?}");
            let range = listing::range_of(&shelf, "", &query);
            assert_eq!(snapshot.candidates(&shelf, range, &query).len(), candidates, "{expected}");
        }
    });
}

#[test]
fn triggers_share_a_listing_until_they_write_to_it() {
    with_services(|client| {
        let (other, old) = (Client::new(client.snapshot()), Selector::parse("old").unwrap());
        let query = ListQuery { kind: "Service", labels: Some(&old), ..ListQuery::default() };
        let shared = other.list(&query);
        client.create(&object("v1 Service team-0/unlabelled", "{}")).unwrap();
        assert_eq!(client.list(&query).as_ptr(), shared.as_ptr());

        let labelled = "{metadata: {labels: {old: x}}}";
        client.create(&object("v1 Service team-0/new", labelled)).unwrap();
        client.update(&object("v1 Service team-2/web-5", labelled)).unwrap();
        assert_eq!(names(&client.list(&query)), "new web-0 web-1 web-5");
        client.update(&object("v1 Service team-0/web-0", "{}")).unwrap();
        client.delete(&identity("v1 Service team-1/web-1")).unwrap();
        assert_eq!([client, &other].map(|client| names(&client.list(&query))), ["new web-5", "web-0 web-1"]);
    });
}

#[test]
fn paths_answer_as_an_api_server() {
    with_cluster(|client| {
        for (path, expected) in [
            ("/api/v1/configmaps", "a b c"),
            ("/api/v1/namespaces/shop/configmaps/", "b c"),
            ("/api/v1/configmaps?labelSelector=app+in+%28web,x%29", "c"),
            ("/api/v1/configmaps?fieldSelector=metadata.namespace%3Dshop,metadata.name!=c", "b"),
            ("/api/v1/configmaps?limit=1&continue=1", "b"),
            ("/api/v1/namespaces?labelSelector=kubernetes.io/metadata.name=shop", "shop"),
            ("/api/v1/pods", ""),
            ("/apis/a.io/v1/mice", "m"),
            ("/apis/b.io/v1/namespaces/shop/gateways", "g"),
        ] {
            assert_eq!(names(client.get_path(path).unwrap().field("items").items()), expected, "{path}");
        }
        for (path, field, expected) in [
            ("/api/v1/namespaces/shop/status", "kind", "Namespace"),
            ("/api/v1/configmaps?limit=1", "metadata", "{continue: '1', remainingItemCount: 2}"),
            ("/apis/apps/v1/deployments", "kind", "DeploymentList"),
            ("/apis/apps/v1/namespaces/shop/deployments/web/scale", "status", "{replicas: 2}"),
            ("/apis/a.io/v1", "resources", "[{name: mice, singularName: mouse, namespaced: false, kind: Mouse}]"),
            ("/apis/autoscaling", "preferredVersion", "{groupVersion: autoscaling/v2, version: v2}"),
        ] {
            assert_eq!(*client.get_path(path).unwrap().field(field), yaml(expected), "{path}");
        }
        for path in ["/", "/api/v1/mice", "/api/v1/configmaps/a", "/api/v1/namespaces/shop/nodes", "/apis/c.io/v1"] {
            assert_eq!(client.get_path(path), Err(Error::unknown_path()), "{path}");
        }
        for query in ["limit=x", "labelSelector=a+b", "fieldSelector=a", "labelSelector=%zz"] {
            assert!(matches!(client.get_path(&format!("/api/v1/pods?{query}")), Err(Error::Invalid(_))), "{query}");
        }
    });
}

#[test]
fn fields_merge_as_their_schema_says() {
    for (kind, live, applied, expected) in [
        ("v1 ConfigMap", "{data: {a: x, b: x, c: x}}", "{data: {b: z, c: null, d: z}}", "{data: {a: x, b: z, d: z}}"),
        (
            "v1 Pod",
            "{spec: {containers: [{name: a}, {name: b, image: i, args: [x]}, {name: c}], nodeSelector: {a: x}}}",
            "{spec: {containers: [{name: b, args: [z]}, {name: d}], nodeSelector: {b: z}}}",
            "{spec: {containers: [{name: a}, {name: b, image: i, args: [z]}, {name: c}, {name: d}], nodeSelector: {b: z}}}",
        ),
        (
            "v1 Service",
            "{spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}}",
            "{spec: {ports: [{port: 53, name: dns}]}}",
            "{spec: {ports: [{port: 53, protocol: TCP, name: dns}, {port: 53, protocol: UDP}]}}",
        ),
        (
            "a.io/v1 Mouse",
            "{metadata: {finalizers: [a, b]}, spec: {list: [a], x: 1}}",
            "{metadata: {finalizers: [b, c]}, spec: {list: [b]}}",
            "{metadata: {finalizers: [a, b, c]}, spec: {list: [b], x: 1}}",
        ),
    ] {
        let [live, applied, expected] = [live, applied, expected].map(|rest| object(&format!("{kind} /x"), rest));
        assert_eq!(merge_by_field(&live, &applied), expected);
    }
}

#[test]
fn apply_drops_only_what_its_manager_alone_owned() {
    let managed = yaml(
        r#"[{manager: me, operation: Apply, fieldsV1: {
              "f:metadata": {"f:labels": {"f:mine": {}, "f:shared": {}}, "f:finalizers": {'v:"a"': {}}},
              "f:spec": {"f:ports": {
                'k:{"port":1,"protocol":"TCP"}': {".": {}, "f:port": {}},
                'k:{"port":2,"protocol":"TCP"}': {".": {}, "f:port": {}, "f:name": {}}}}}},
            {manager: other, operation: Update, fieldsV1: {
              "f:metadata": {"f:labels": {"f:shared": {}}},
              "f:spec": {"f:ports": {'k:{"port":2,"protocol":"TCP"}': {"f:targetPort": {}}}}}}]"#,
    );
    let service = |rest| object("v1 Service shop/s", rest);
    let mut existing = resources(&[(
        "v1 Service shop/s",
        "{metadata: {labels: {mine: x, shared: x, unowned: x}, finalizers: [a, b]},
          spec: {ports: [{port: 1}, {port: 2, name: two, targetPort: 9}]}}",
    )]);
    existing[0].value.set(&["metadata", "managedFields"], managed);
    let snapshot = Snapshot::new(existing.into_iter().map(Existing::from).collect(), &|_| Vec::new(), "default".into());
    let applied = Client::new(&snapshot).apply(&service("{spec: {ports: [{port: 3}]}}"), "me").unwrap();
    let expected = "{metadata: {labels: {shared: x, unowned: x}, finalizers: [b]},
                     spec: {ports: [{port: 2, targetPort: 9}, {port: 3}]}}";
    assert_eq!(without_server_metadata(&applied), service(expected));
}
