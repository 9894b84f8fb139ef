//! Holds the declarations to the bodies, and to the cases in `testdata/cel/`.

use std::cell::RefCell;

use super::functions;
use crate::cel::cost::Budget;
use crate::cel::function::Call;
use crate::cel::signature::{self, Type};
use crate::cel::{Activation, Collection, Environment, Error, Function, Global, Host, Program, Val, authorizer};
use crate::value::{Value, object};

/// A host with an answer to everything, for a policy that is confined to `namespace`.
struct World {
    namespace: &'static str,
    answer: Value,
}

impl World {
    fn new(namespace: &'static str) -> Self {
        Self { namespace, answer: object! { "pem" => CERTIFICATE, "size" => 1_i64 } }
    }

    fn evaluate(&self, text: &str) -> Result<Val, Error> {
        let environment =
            Environment { globals: &[Global::Object, Global::Authorizer], variables: &[], is_strict: false };
        Program::compile(text, &environment).unwrap().evaluate(self)
    }
}

impl Activation for World {
    fn global(&self, name: Global) -> Val {
        if name == Global::Authorizer { authorizer(&Value::Null) } else { Val::from(&self.answer) }
    }

    fn variable(&self, _: usize) -> Result<Val, Error> {
        Err(Error::NoOverload)
    }

    fn variable_program(&self, _: usize) -> Option<&Program> {
        None
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for World {
    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        fastrand::u64(..)
    }

    fn policy_namespace(&self) -> &str {
        self.namespace
    }

    fn get(&self, from: Collection<'_>, name: &str) -> Result<Value, Error> {
        Ok(object! { "path" => format!("{}/{name}", from.path()) })
    }

    fn post(&self, to: Collection<'_>, object: &Value) -> Result<Value, Error> {
        Ok(object! { "path" => to.path(), "sent" => object.clone() })
    }

    fn global_context(&self, name: &str, projection: &str) -> Result<Value, Error> {
        Ok(format!("{name}/{projection}").into())
    }

    fn image_data(&self, _: &str) -> Option<&Value> {
        Some(&self.answer)
    }

    fn response(&self, method: &str, _: &str) -> Option<(i64, &Value)> {
        Some((if method == "GET" { 200 } else { 201 }, &self.answer))
    }

    fn generate(&self, _: &str, _: Value) -> Result<(), Error> {
        Ok(())
    }

    /// Gives the review back as its reason.
    fn authorize(&self, review: &Value) -> Value {
        object! { "allowed" => true, "reason" => review.to_json() }
    }
}

const CERTIFICATE: &str = include_str!("../../../testdata/x509/certificate.pem");

thread_local! {
    /// The first signature of each function that took its arguments, and the name that it was called by.
    static CALLED: RefCell<Vec<(&'static str, &'static str)>> = RefCell::default();
}

/// Sees every call in a unit test.
pub(in crate::cel) fn note_call(function: &Function, name: &'static str, result: &Result<Val, Error>) {
    if let Ok(value) = result {
        let is_declared = function.overloads().iter().any(|overload| has_type(value, &overload.result, None));
        assert!(is_declared, "{:?} gave {value:?}", function.signatures);
    }
    if !matches!(result, Err(Error::NoOverload)) {
        CALLED.with_borrow_mut(|called| called.push((function.signatures[0], name)));
    }
}

/// `parameter` is the type that each type parameter stands for, if that is known.
fn has_type(value: &Val, declared: &Type, parameter: Option<&str>) -> bool {
    let Type::Named(name, inner) = declared else { return parameter.is_none_or(|name| value.type_name() == name) };
    let has = |value: &Val, place: usize| has_type(value, &inner[place], parameter);
    match (*name, value) {
        ("dyn", _) => true,
        ("ServiceAccount", _) => value.as_map().is_some(),
        ("optional", Val::Optional(content)) => content.iter().all(|content| has(content, 0)),
        ("list", _) => value.as_list().is_some_and(|list| list.iter().all(|item| has(&item, 0))),
        ("map", _) => value.as_map().is_some_and(|map| map.iter().all(|(key, value)| has(&key, 0) && has(&value, 1))),
        _ => format!(".{}", value.type_name()).to_lowercase().ends_with(&format!(".{name}").to_lowercase()),
    }
}

/// An expression of that type, with `text` for each string and a uint for each type parameter.
fn sample(declared: &Type, text: &str) -> String {
    let (name, inner): (_, Vec<_>) = match declared {
        Type::Parameter(_) => ("uint", Vec::new()),
        Type::Regex => ("string", Vec::new()),
        Type::Named(name, inner) => (*name, inner.iter().map(|inner| sample(inner, text)).collect()),
    };
    let fixed = match (name, inner.as_slice()) {
        ("list", [item]) => return format!("[{item}]"),
        ("map", [key, value]) => return format!("{{{key}: {value}}}"),
        ("optional", [content]) => return format!("optional.of({content})"),
        ("string" | "dyn", []) if !text.is_empty() => return format!("{text:?}"),
        ("string", []) => "'k'",
        ("dyn", []) => "{'k': 'v'}",
        ("bool", []) => "true",
        ("int", []) => "1",
        ("uint", []) => "1u",
        ("double", []) => "1.5",
        ("bytes", []) if text == "UTC" => "gzip.compress('a')",
        ("bytes", []) => "b'a'",
        ("timestamp", []) => "timestamp(1)",
        ("duration", []) => "duration('1s')",
        ("Quantity", []) => "quantity('1')",
        ("Semver", []) => "semver('1.0.0')",
        ("URL", []) => "url('/a?b=c')",
        ("IP", []) => "ip('192.0.2.1')",
        ("CIDR", []) => "cidr('192.0.2.0/24')",
        ("NamedFormat", []) => "format.uuid()",
        ("Authorizer", []) => "authorizer",
        ("PathCheck", []) => "authorizer.path('/')",
        ("GroupCheck", []) => "authorizer.group('')",
        ("ResourceCheck", []) => "authorizer.requestResource",
        ("Decision", []) => "authorizer.path('/').check('get')",
        ("http.Context", []) => "http.client('')",
        ("kyverno.image", []) => "image('app')",
        ("GroupVersionResource", []) => "resource.toGVR('v1', 'Pod')",
        _ => panic!("no such type: {declared:?}"),
    };
    fixed.into()
}

#[test]
fn every_overload_takes_its_parameters_and_gives_its_result() {
    const TEXTS: [&str; 10] =
        ["", "1", "UTC", "1s", "/a", "1.0.0", "192.0.2.1", "192.0.2.0/24", "2024-01-02T03:04:05Z", CERTIFICATE];
    let (worlds, mut faults) = ([World::new(""), World::new("k")], Vec::new());
    for function in functions() {
        for text in function.signatures {
            assert_eq!(signature::name(text), function.name);
            assert!(signature::overloads(text).is_some(), "cannot read `{text}`");
        }
        for overload in function.overloads() {
            let attempt = |world: &World, text: &str| {
                let argument = |declared| match (declared, text) {
                    (&Type::Named("dyn", _), "1s") => Val::Double(1.0),
                    _ => world.evaluate(&sample(declared, text)).unwrap(),
                };
                let arguments: Vec<_> = overload.parameters.iter().map(argument).collect();
                (function.body)(&arguments, &Call { host: world, budget: &Budget::full(), ready_regex: None })
            };
            let results: Vec<_> = worlds.iter().flat_map(|world| TEXTS.map(|text| attempt(world, text))).collect();
            // What needs a registry has no result here.
            let is_taken = results.iter().any(|result| matches!(result, Ok(_) | Err(Error::Offline(_))));
            if !is_taken || !results.iter().flatten().all(|value| has_type(value, &overload.result, Some("uint"))) {
                faults.push(format!("{}: {overload:?} gave {results:?}", function.name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_signature_stands_for_each_of_its_overloads() {
    let named = |name| Type::Named(name, Vec::new());
    let overloads = signature::overloads("<list<T>>.f(regex|bool, net.IP?) -> T where T: int|uint").unwrap();
    let counts: Vec<_> = overloads.iter().map(|overload| overload.parameters.len()).collect();
    assert_eq!(counts, [2, 2, 3, 3, 2, 2, 3, 3]);
    assert_eq!(overloads[6].parameters, [Type::Named("list", vec![named("uint")]), Type::Regex, named("net.IP")]);
    assert_eq!((&overloads[6].result, overloads[6].regex_argument()), (&named("uint"), Some(1)));
    let variadic = &signature::overloads("a.f(int, T...) -> T").unwrap()[0];
    assert_eq!([1, 2, 9].map(|count| variadic.takes(false, count)), [false, true, true]);
    assert!(!variadic.takes(true, 2));
    for wrong in ["f(int)", "f(int -> int", "f(list<int) -> int", "<int.f() -> int", "f() -> int|uint"] {
        assert!(signature::overloads(wrong).is_none(), "{wrong}");
    }
}

#[test]
fn every_function_has_a_case() {
    let cases = |file: &'static str| file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let world = World::new("");
    for case in cases(include_str!("../../../testdata/cel/functions.txt")) {
        assert_eq!(world.evaluate(case), Ok(Val::Bool(true)), "{case}");
    }
    // The end-to-end tests check what these give.
    let others =
        [include_str!("../../../testdata/cel/extensions.txt"), include_str!("../../../testdata/cel/kyverno.txt")];
    for case in others.into_iter().flat_map(cases).filter(|case| !case.contains("cost limit")) {
        _ = world.evaluate(case.split_once(" => ").or(case.split_once(" !! ")).map_or(case, |(text, _)| text));
    }
    let called = CALLED.take();
    let declared = functions().flat_map(|function| function.names().map(|name| (function.signatures[0], name)));
    let untested: Vec<_> = declared.filter(|function| !called.contains(function)).collect();
    assert!(untested.is_empty(), "no case in testdata/cel/ calls {untested:#?}");
}
