use super::*;

fn at<'a>(root: Schema<'a>, path: &str) -> Option<Schema<'a>> {
    path.split('.').try_fold(root, |schema, step| if step == "0" { schema.item() } else { schema.field(step) })
}

fn in_deployment(path: &str) -> Option<Schema<'static>> {
    at(Schema::builtin("apps/v1", "Deployment")?, &path.replace("POD", "spec.template.spec"))
}

fn required(schema: Schema<'_>) -> Vec<&str> {
    schema.properties().filter(|field| field.is_required).map(|field| field.name).collect()
}

#[test]
fn every_version_of_a_kubernetes_kind_has_a_schema() {
    for info in crate::kube::kinds::all() {
        let is_custom = info.group.ends_with("kyverno.io") || info.group == "wgpolicyk8s.io";
        for version in info.versions() {
            let api_version = format!("{}/{version}", info.group);
            let schema = Schema::builtin(api_version.trim_start_matches('/'), info.kind);
            assert_eq!(schema.is_none(), is_custom, "{api_version} {}", info.kind);
        }
    }
}

#[test]
fn walks_structs_maps_and_lists() {
    for (path, shape) in [
        ("spec", Some(Shape::Struct)),
        ("spec.replicas", Some(Shape::Integer)),
        ("spec.paused", Some(Shape::Boolean)),
        ("spec.strategy.rollingUpdate.maxSurge", Some(Shape::IntOrString)),
        ("metadata.labels", Some(Shape::Map)),
        ("metadata.labels.app", Some(Shape::String)),
        ("metadata.managedFields.0.fieldsV1", Some(Shape::Any)),
        ("POD.containers", Some(Shape::List)),
        ("POD.containers.0.resources.limits.cpu", Some(Shape::Quantity)),
        ("POD.containers.name", None),
        ("spec.0", None),
        ("spec.typo", None),
    ] {
        assert_eq!(in_deployment(path).map(Schema::shape), shape, "{path}");
    }
}

#[test]
fn knows_how_lists_and_maps_merge() {
    for (path, expected) in [
        ("POD.containers.0.ports", (true, Some("containerPort"), vec!["containerPort", "protocol"])),
        ("POD.volumes", (true, Some("name"), vec!["name"])),
        ("POD.volumes.0", (false, None, vec![])),
        ("POD.tolerations", (false, None, vec![])),
        ("metadata.finalizers", (true, None, vec![])),
    ] {
        let list = in_deployment(path).unwrap();
        let found = (list.merges(), list.patch_merge_key(), list.list_keys().unwrap_or_default());
        assert_eq!(found, expected, "{path}");
    }
}

#[test]
fn knows_the_limits_of_a_policy() {
    let rule = at(Schema::kyverno("kyverno.io/v1", "ClusterPolicy").unwrap(), "spec.rules.0").unwrap();
    let at = |path| at(rule, path).unwrap();
    assert_eq!(required(rule), ["match", "name"]);
    assert_eq!(at("name").max_length(), Some(63));
    assert_eq!(at("verifyImages.0.attestors.0.count").minimum(), Some(1));
    assert!(at("validate.podSecurity.exclude.0.controlName").allowed_values().any(|name| name == "Host Ports"));
    assert_eq!(at("validate.foreach.0.preconditions.other"), Schema::FREE);
    assert_eq!(rule.field("Name"), None);
}

#[test]
fn a_file_of_the_cli_is_caseless() {
    let name = Schema::kyverno("cli.kyverno.io/v1alpha1", "Test").unwrap().property("USERINFO").unwrap();
    assert_eq!((name.name, name.schema.shape()), ("userinfo", Shape::Scalar));
}

#[test]
fn a_part_of_a_policy_is_no_kind() {
    assert!(table::KYVERNO.find("spec", "1").is_some());
    assert_eq!(Schema::kyverno("1", "spec"), None);
}

#[test]
fn reads_a_definition() {
    let definition = Value::from_json(
        r#"{"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {
            "spec": {"type": "object", "required": ["size", "tier"], "properties": {
                "size": {"type": "integer", "minimum": 2},
                "tier": {"type": "string", "enum": ["a", "b"], "default": "a"},
                "tags": {"type": "array", "minItems": 1, "x-kubernetes-list-type": "set",
                         "items": {"type": "string", "minLength": 3}}}}}}}}]}}"#,
    )
    .unwrap();
    let at = |version, path| at(Schema::custom(version, &definition), path);
    let own = |path| at("example.com/v1", path).unwrap();
    assert_eq!((required(own("spec")), own("spec").keys()), (vec!["size"], Keys::Exact));
    assert_eq!((own("spec.size").shape(), own("spec.size").minimum()), (Shape::Integer, Some(2)));
    assert_eq!(own("spec.tier").allowed_values().collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!((own("spec.tags").min_items(), own("spec.tags").list_keys()), (Some(1), Some(Vec::new())));
    assert_eq!(own("spec.tags.0").min_length(), Some(3));
    assert_eq!(own("metadata").struct_name(), Some("ObjectMeta"));
    assert_eq!(at("example.com/v1", "spec.typo"), None);
    assert_eq!(at("example.com/v2", "spec.typo.0"), Some(Schema::UNKNOWN));
}
