//! The types and refusals of a ValidatingAdmissionPolicy here are those of a real API server.

use super::{Checked, Dialect, Setting, Wanted, type_at};
use crate::cel::{Environment, Global, Program};
use crate::schema::Schema;
use crate::schema::typed::Typed;

const ENVIRONMENT: Environment<'_> = Environment {
    globals: &[Global::Object, Global::Request, Global::NamespaceObject, Global::Authorizer],
    variables: &[],
    is_strict: true,
};

fn on_pods<T>(dialect: Dialect, work: impl FnOnce(&Setting<'_>) -> T) -> T {
    let schemas = &Typed::unknown().with_member("object", Typed::of(Schema::builtin("v1", "Pod").unwrap()));
    work(&Setting {
        dialect,
        wanted: Wanted::Any,
        is_cluster_wide: dialect != Dialect::Any,
        withheld: &[],
        schemas,
        variables: &[],
    })
}

fn check(dialect: Dialect, text: &str) -> Checked {
    let (program, unknown) = Program::read(&text.into(), &ENVIRONMENT).unwrap();
    let mut checked = on_pods(dialect, |setting| program.check(setting));
    checked.faults.extend(unknown);
    checked.faults.sort_by_key(|fault| fault.span.start);
    checked
}

fn refused(dialect: Dialect, text: &str) -> Vec<&str> {
    check(dialect, text).faults.into_iter().map(|fault| text.get(fault.span).unwrap()).collect()
}

#[test]
fn types_are_inferred_as_by_cel_go() {
    for (text, expected) in [
        ("[] + [1]", "list<int>"),
        ("[1] + object.x", "list<int>"),
        ("[1] + [object.x]", "list<dyn>"),
        ("object.x + object.y", "dyn"),
        ("object.x + 1", "int"),
        ("[[], [1]]", "list<list<int>>"),
        ("true ? 'a' : object.x", "dyn"),
        ("object.x.orValue('a')", "string"),
        ("object.?x.orValue('a')", "dyn"),
        ("object[?'a']", "dyn"),
        ("request.?name", "optional<string>"),
        ("object.?x.optFlatMap(x, optional.of(1))", "optional<int>"),
        ("{'a': 1}.filter(k, true)", "list<string>"),
        ("[1].transformMap(i, x, 'a')", "map<int, string>"),
        ("[1].transformMapEntry(i, x, {'a': 1.0})", "map<string, double>"),
        ("{?'a': optional.of(1), 'b': 2}", "map<string, int>"),
        ("timestamp(1) - timestamp(1)", "duration"),
        ("timestamp(1) == null", "bool"),
        ("'%s %s'.format([1, [2, 'a']])", "string"),
        ("int('a' + '')", "int"),
        ("authorizer.requestResource.check('get')", "Decision"),
    ] {
        let checked = check(Dialect::Any, text);
        assert!(refused(Dialect::ValidatingAdmission, text).is_empty(), "{text}");
        let ty = if text.contains("orValue") { check(Dialect::ValidatingAdmission, text) } else { checked }.result.ty;
        assert_eq!(ty.to_string(), expected, "{text}");
    }
}

#[test]
fn each_fault_is_marked_once() {
    for (text, marks) in [
        ("(2u) * (2) > 1 && !'a' && request.uid == 1", &["*", "'a'", "uid"][..]),
        ("nothing(1 - 'a') || nobody.x > 1", &["nothing", "-", "nobody"]),
        ("[object.x, 'a']", &["'a'"]),
        ("[[1], [object.x]]", &["[object.x]"]),
        ("request.name == null", &["=="]),
        ("request['name']", &["["]),
        ("true ? 'a' : null", &["?"]),
        ("optional.of([1]).all(x, true)", &["optional.of([1])"]),
        ("[1].filter(x, x)", &["x"]),
        ("[?1]", &["1"]),
        ("has(request.name.x)", &["x"]),
        ("uint(-1)", &["-1"]),
        ("int(dyn('a'))", &["dyn('a')"]),
        ("timestamp('soon')", &["'soon'"]),
        ("object.x.find('(')", &["'('"]),
        ("'%f'.format([1])", &["1"]),
        ("'%s'.format([1, 2])", &["2"]),
        ("'%z'.format([1])", &["'%z'"]),
        ("quantity('1').sign()", &["sign"]),
        ("has(variables.x)", &["x"]),
        ("'%s'.format([{'a': [request]}])", &["request"]),
        ("has(authorizer.requestResource)", &["requestResource"]),
        ("google.protobuf.Int64Value{value: 'a', nope: 1} == null", &["'a'", "nope"]),
        ("google.protobuf.Duration{seconds: 1}.seconds", &["seconds"]),
        ("google.protobuf.Value{`null_value`: google.protobuf.NullValue.NULL_VALUE}", &["`null_value`"]),
        ("object.`a-b`", &["`a-b`"]),
    ] {
        assert_eq!(refused(Dialect::ValidatingAdmission, text), marks, "{text}");
    }
}

#[test]
fn each_kind_of_policy_has_its_own_environment() {
    use Dialect::{Generating, ImageValidating, Mutating, Validating, ValidatingAdmission};
    for (text, accepting, refusing) in [
        ("[2, 1].sort()", Validating, ValidatingAdmission),
        ("cel.bind(x, 1, x)", Validating, ValidatingAdmission),
        ("request.object", Validating, ValidatingAdmission),
        ("'a'.orValue(1)", Validating, ImageValidating),
        ("{'a': 1, 'b': ''}", Generating, Validating),
        ("generator.apply('a', [])", Generating, Mutating),
        ("generator.apply([])", Dialect::Any, Generating),
        ("resource.Get('v1', 'pods', 'a')", Dialect::Any, Validating),
        ("resource.list('v1', 'pods', {'a': 'b'})", Dialect::Any, Validating),
        ("user.parseServiceAccount('a')", Validating, Generating),
        ("[JSONPatch{op: 'remove', path: jsonpatch.escapeKey('a')}]", Mutating, Validating),
    ] {
        assert!(refused(accepting, text).is_empty(), "{text}");
        assert!(!refused(refusing, text).is_empty(), "{text}");
    }
}

#[test]
fn a_service_account_is_a_struct() {
    let text = "[parseServiceAccount('a').Name, parseServiceAccount('a').name, parseServiceAccount('a')['Name']]";
    assert_eq!(refused(Dialect::Validating, text), ["name", "["]);
}

#[test]
fn a_schema_raises_doubts_but_refuses_nothing() {
    for (text, count) in [
        ("object.spec.priority == '1'", 1),
        ("object.spec.containers.all(c, c.image > 1 && c.name)", 2),
        ("object.spec.nodeName.all(x, true)", 1),
        ("object.metadata.labels != null && 'a' in object.spec && size(object.spec.containers) > 0", 0),
        ("object.metadata.?labels.orValue([]) == []", 0),
        ("object.metadata.labels[?'a'].hasValue() && dyn(object.spec.priority) == ''", 0),
        ("object.spec.volumes + [Object.spec.volumes{}]", 0),
    ] {
        let checked = check(Dialect::Mutating, text);
        assert_eq!((checked.faults.len(), checked.doubts.len()), (0, count), "{text}");
    }
}

#[test]
fn the_type_at_an_offset_is_found_in_unfinished_text() {
    for (marked, expected) in [
        ("object.sp^ec.containers", "PodSpec"),
        ("object.spec.^", "PodSpec"),
        ("object.spec.^ == 1", "PodSpec"),
        ("object.spec.containers[^", "list<Container>"),
        ("object.spec.containers.all(c, c.ports.exists(p, [p.?^", "ContainerPort"),
        ("true ? has(object.^", "Pod"),
        ("request.userInfo.groups.map(g, g^)", "string"),
        ("object.?metadata.labels^ == 'unclosed", "optional<map<string, string>>"),
    ] {
        let (text, offset) = (marked.replace('^', ""), marked.find('^'));
        let found = on_pods(Dialect::Any, |setting| type_at(&text, offset, &ENVIRONMENT, setting));
        assert_eq!(found.map(|found| found.name).as_deref(), Some(expected), "{marked}");
    }
}

#[test]
fn a_type_that_keeps_doubling_is_given_up() {
    let text = format!("[1]{}", ".map(a, {a: a})".repeat(60));
    assert!(refused(Dialect::Validating, &text).is_empty());
}
