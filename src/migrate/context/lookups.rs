//! Translates the `context` entries that read the cluster, a service or a registry.

use std::cell::RefCell;

use super::search;
use crate::cel::{Brackets, Expr, Form, Item};
use crate::kube::kinds;
use crate::migrate::query::{self, Answer, Start, images};
use crate::migrate::scope::Scope;
use crate::migrate::template::{self, Filled};
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::policy::model::{ApiCall, DataSource, Header, List, Node, Pair, Sited};
use crate::schema::{Schema, Shape};
use crate::value::Value;

/// What a lookup gives, before the entry's query.
struct Fetched {
    data: Term,
    /// Whether there is an answer, if CEL can tell.
    exists: Option<Expr>,
}

pub(super) fn load(name: &str, source: DataSource<'_>, scope: &Scope<'_>) -> Converted<Answer> {
    let query = source.query().filter(|query| !query.is_empty());
    let lookup = Lookup {
        name: &if query.is_some() { format!("{name}Source") } else { name.into() },
        scope,
        needs: RefCell::default(),
    };
    let Fetched { data, exists } = match source {
        DataSource::ConfigMap(own) => {
            let home = if scope.home.is_empty() { "default" } else { &scope.home };
            let namespace = lookup.text(if own.namespace.is_empty() { home } else { &own.namespace })?;
            lookup.get(
                &Place { api_version: &constant("v1"), plural: &constant("configmaps"), namespace },
                &lookup.text(&own.name)?,
                None,
            )?
        }
        DataSource::ApiCall(call) if call.service.given().is_some() => lookup.service(call)?,
        DataSource::ApiCall(call) => lookup.api_call(call).map_err(|refusal| refusal.at(&call.url_path))?,
        DataSource::ImageRegistry(registry) => lookup.image(&lookup.text(&registry.reference)?),
        DataSource::GlobalReference(reference) => {
            let filled = Filled::text(&reference.name, scope)?;
            let mut parts = filled.text.split('.');
            let mut next = || Converted::Ok(filled.holes.text(parts.next().unwrap_or_default())?.expr);
            lookup.unsure(Expr::call("globalContext.Get", &[next()?, next()?]), Sort::Unknown)
        }
        DataSource::Variable(_) => return Err(Refusal::new("a variable is no lookup")),
    };
    let (found, filled) = match query {
        Some(query) => search(query, Start::Value(&data), scope)?,
        None => (Answer { term: data, is_strict: false, needs: true.into() }, true.into()),
    };
    let needs = Expr::all(&[filled, found.needs.clone()]);
    let is_addressed = Expr::all(&lookup.needs.take());
    let default = if let DataSource::ApiCall(call) = source { call.default.written() } else { &Value::Null };
    match exists {
        exists if default.is_null() => {
            Ok(Answer { needs: Expr::all(&[is_addressed, exists.unwrap_or(true.into()), needs]), ..found })
        }
        Some(exists) => {
            let term = if found.is_strict { found.term.present() } else { found.term.clone() };
            let needs = Expr::any(&[exists.not(), Expr::all(&[needs, found.resolves()])]);
            Ok(Answer {
                term: query::choose(&exists, &term, &Term::constant(default)),
                is_strict: false,
                needs: Expr::all(&[is_addressed, needs]),
            })
        }
        None => Err(Refusal::new("CEL cannot fall back on a `default` when a call fails")),
    }
}

fn constant(text: &str) -> Term {
    Term::constant(&text.into())
}

struct Place<'a> {
    api_version: &'a Term,
    plural: &'a Term,
    namespace: Term,
}

impl Place<'_> {
    fn sort(&self) -> Sort {
        let schema = || {
            let (api_version, plural) = (self.api_version.as_constant()?.text(), self.plural.as_constant()?.text());
            kinds::all().filter(|kind| kind.plural == plural).find_map(|kind| Schema::builtin(api_version, kind.kind))
        };
        schema().map_or_else(query::any_object, Sort::Schema)
    }
}

struct Lookup<'a, 's> {
    /// For the variable that holds the answer.
    name: &'a str,
    scope: &'a Scope<'s>,
    /// Whether the variables in its address resolve.
    needs: RefCell<Vec<Expr>>,
}

impl Lookup<'_, '_> {
    fn filled(&self, written: &str) -> Converted<Filled> {
        Filled::text(written, self.scope).inspect(|filled| self.needs.borrow_mut().push(filled.needs.clone()))
    }

    fn text(&self, written: &str) -> Converted<Term> {
        let filled = self.filled(written)?;
        filled.holes.text(&filled.text)?.plain()
    }

    fn unsure(&self, call: Expr, sort: Sort) -> Fetched {
        Fetched { data: self.scope.declare(self.name, Term::certain(call, sort)), exists: None }
    }

    /// A namespaced policy names no namespace, and reads its own.
    fn call(&self, function: &'static str, place: &Place<'_>, last: Option<Expr>) -> Converted<Expr> {
        let is_confined = !self.scope.home.is_empty();
        if is_confined && place.namespace.as_constant().is_some_and(|own| own.text() != self.scope.home) {
            return Err(Refusal::new("a namespaced policy cannot read outside its namespace"));
        }
        let namespace = (!is_confined).then(|| place.namespace.expr.clone());
        let arguments = [Some(place.api_version.expr.clone()), Some(place.plural.expr.clone()), namespace, last];
        Ok(Expr::call(function, &arguments.into_iter().flatten().collect::<Vec<_>>()))
    }

    fn get(&self, place: &Place<'_>, name: &Term, unnamed: Option<Expr>) -> Converted<Fetched> {
        let one = self.call("resource.Get", place, Some(name.expr.clone()))?;
        let sort = if unnamed.is_some() { query::any_object() } else { place.sort() };
        let call = unnamed.map_or(one.clone(), |all| name.expr.infix("==", &Expr::text("")).choose(&all, &one));
        let data = self.unsure(call, sort).data;
        let exists = Expr::call("dyn", std::slice::from_ref(&data.expr)).infix("!=", &(&Value::Null).into());
        Ok(Fetched { data, exists: Some(exists) })
    }

    fn api_call(&self, call: &ApiCall) -> Converted<Fetched> {
        let Filled { text, holes, .. } = self.filled(&call.url_path)?;
        let (path, parameters) = text.split_once('?').unwrap_or((&text, ""));
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let no_resource = || Refusal::new("CEL can call the API server only for a resource, not for any path");
        let (api_version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] => (holes.text(version)?, rest),
            ["apis", group, version, rest @ ..] => (holes.text(&format!("{group}/{version}"))?, rest),
            _ => return Err(no_resource()),
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
            _ => ("", rest),
        };
        let (plural, rest) = rest.split_first().ok_or_else(no_resource)?;
        let place =
            Place { api_version: &api_version, plural: &holes.text(plural)?, namespace: holes.text(namespace)? };
        match rest {
            [] if call.method.is("POST") => {
                Ok(self.unsure(self.call("resource.Post", &place, Some(self.map(&call.data)?))?, place.sort()))
            }
            [name] if !call.method.is("POST") => {
                // A path that ends in an empty name asks for the whole list.
                let name = holes.text(name)?;
                let all = may_be_empty(&name.expr).then(|| self.call("resource.List", &place, None)).transpose()?;
                self.get(&place, &name, all)
            }
            [] => self.list(&place, parameters, &holes),
            _ => Err(Refusal::new("CEL cannot call a subresource")),
        }
    }

    fn list(&self, place: &Place<'_>, parameters: &str, holes: &query::Holes) -> Converted<Fetched> {
        let (item, _) = self.scope.local("item", place.sort());
        let (mut labels, mut tests) = (Vec::new(), Vec::new());
        for parameter in parameters.split('&').filter(|parameter| !parameter.is_empty()) {
            let unknown = || Refusal::new("a list has a parameter other than a selector of plain keys and values");
            let escapes =
                [("%3D", "="), ("%3d", "="), ("%2C", ","), ("%2c", ","), ("%2F", "/"), ("%2f", "/"), ("%21", "!")];
            let (kind, selector) = parameter.split_once('=').ok_or_else(unknown)?;
            let selector = escapes.iter().fold(selector.to_owned(), |text, (code, letter)| text.replace(code, letter));
            if selector.contains(['%', '+', ' ', '(', '<', '>', '\\']) {
                return Err(unknown());
            }
            for demand in selector.split(',').filter(|demand| !demand.is_empty()) {
                let (key, value) = demand.split_once('=').map_or((demand, None), |(key, value)| (key, Some(value)));
                let value = value.map(|value| holes.text(value.trim_start_matches('='))).transpose()?;
                let (is_negated, key) = (key.contains('!'), key.trim_matches('!'));
                let label = || item.key("metadata").key("labels").at(&holes.text(key)?);
                let test = match (kind, value) {
                    ("labelSelector", Some(value)) if !is_negated => {
                        labels.push((holes.text(key)?, Term::scalar(typed(&value), Shape::String)));
                        continue;
                    }
                    ("labelSelector", Some(value)) => query::equals(&label()?, &value),
                    ("labelSelector", None) => label()?.is_present(),
                    ("fieldSelector", Some(value)) => {
                        let field = key.split('.').fold(item.clone(), |parent, key| parent.key(key));
                        Expr::call("string", &[field.or(&Expr::text(""))]).infix("==", &value.expr)
                    }
                    _ => return Err(unknown()),
                };
                tests.push(if is_negated { test.not() } else { test });
            }
        }
        let entry =
            |(key, value): &(Term, Term)| Item { key: Some(typed(key)), value: value.expr.clone(), is_optional: false };
        let labels =
            (!labels.is_empty()).then(|| Form::Collection(Brackets::Map, labels.iter().map(entry).collect()).into());
        let items =
            self.call("resource.List", place, labels)?.field("items").each("filter", &item.expr, &Expr::all(&tests));
        let name = place.plural.as_constant().map_or(self.name, Value::text);
        let items = self.scope.declare(name, Term::certain(items, place.sort().list()));
        Ok(Fetched { data: query::map_of(&[(constant("items"), items)]), exists: None })
    }

    /// The body of a POST.
    fn map(&self, pairs: &List<Pair>) -> Converted<Expr> {
        let entries = pairs.iter().map(|pair| (pair.key.to_str(), pair.value.written().clone()));
        Ok(template::translate(&Value::Map(entries.collect()), self.scope)?.expr)
    }

    fn service(&self, call: &ApiCall) -> Converted<Fetched> {
        let mut arguments = vec![self.text(&call.service.url)?.expr];
        let is_post = call.method.is("POST");
        if is_post {
            arguments.push(self.map(&call.data)?);
        }
        if !call.service.headers.is_empty() {
            let header = |header: &Node<Header>| {
                Ok(Item {
                    key: Some(Expr::text(&header.key)),
                    value: typed(&self.text(&header.value)?),
                    is_optional: false,
                })
            };
            let headers = call.service.headers.iter().map(header).collect::<Converted<_>>()?;
            arguments.push(Form::Collection(Brackets::Map, headers).into());
        }
        let bundle = &call.service.ca_bundle;
        let request = match bundle.is_empty() {
            true => Expr::call(if is_post { "http.Post" } else { "http.Get" }, &arguments),
            false => Expr::call("http.Client", &[self.text(bundle)?.expr])
                .method(if is_post { "Post" } else { "Get" }, &arguments),
        };
        Ok(self.unsure(request, Sort::Unknown))
    }

    fn image(&self, reference: &Term) -> Fetched {
        let data =
            self.unsure(Expr::call("image.GetMetadata", std::slice::from_ref(&reference.expr)), Sort::Unknown).data;
        let text = |key: &str| Term::scalar(data.expr.field(key), Shape::String);
        let digest = images::part(&reference.expr, "digest");
        let members = [
            ("configData", data.key("config")),
            (
                "identifier",
                Term::scalar(digest.or(&images::part(&reference.expr, "tag").present().expr), Shape::String),
            ),
            ("image", reference.clone()),
            ("manifest", Term { sort: manifest(), ..data.key("manifest") }),
            ("manifestList", data.key("imageIndex")),
            ("registry", text("registry")),
            ("repository", text("repository")),
            ("resolvedImage", text("resolvedImage")),
        ];
        Fetched { data: query::map_of(&members.map(|(key, member)| (constant(key), member))), exists: None }
    }
}

fn may_be_empty(name: &Expr) -> bool {
    match name.form() {
        Form::Literal(_) => false,
        Form::Infix("+", parts) => parts.iter().all(may_be_empty),
        Form::Field(parent, ..) if *parent == Expr::name("request") => false,
        Form::Field(parent, key, _) => {
            !matches!(parent.form(), Form::Field(_, own, _) if own == "metadata") && key != "serviceAccountName"
        }
        _ => true,
    }
}

/// A string for the type checker too.
fn typed(text: &Term) -> Expr {
    if text.expr.literal().is_some() {
        text.expr.clone()
    } else {
        Expr::call("string", std::slice::from_ref(&text.expr))
    }
}

/// What the OCI specification fixes of an image's manifest.
fn manifest() -> Sort {
    let layer = Sort::Fields([("size".into(), Sort::Scalar(Shape::Number))].into());
    Sort::Fields([("layers".into(), layer.list())].into())
}
