//! Applies RFC 6902 patches. Errors keep upstream's wording, because result messages quote them.

use super::weight;
use crate::value::{JsonStyle, List, MAX_DEPTH, Map, Str, Value};

/// The most that copies and list padding may add to a resource, in bytes. Each copy can double it.
const MAX_GROWTH: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leniency {
    /// For `patchesJson6902`: `add` creates missing parents, and `remove` ignores a missing path.
    Kyverno,
    /// As the API server applies a patch: paths must exist, though negative indices work here too.
    Strict,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum PatchError {
    /// A `test` found another value at this path.
    TestFailed(Str),
    TooLarge,
    TooDeep,
    /// In upstream's words.
    Failed(String),
}

impl From<String> for PatchError {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

impl std::fmt::Display for PatchError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TestFailed(path) => write!(formatter, "testing value {path} failed: test failed"),
            Self::TooLarge => write!(formatter, "the patch grows the resource by more than {} MiB", MAX_GROWTH >> 20),
            Self::TooDeep => write!(formatter, "the patch nests the resource deeper than {MAX_DEPTH} levels"),
            Self::Failed(cause) => formatter.write_str(cause),
        }
    }
}

#[derive(Debug)]
pub(crate) struct JsonPatch(Vec<Operation>);

#[derive(Debug)]
struct Operation {
    path: Pointer,
    action: Action,
}

#[derive(Debug)]
enum Action {
    Add(Value),
    Remove,
    Replace(Value),
    Move(Pointer),
    Copy(Pointer),
    Test(Value),
}

impl JsonPatch {
    pub(crate) fn from_value(patch: &Value) -> Result<Self, String> {
        if !matches!(patch, Value::List(_) | Value::Null) {
            let found = patch.type_name();
            return Err(format!(
                "failed to decode patches: json: cannot unmarshal {found} into Go value of type jsonpatch.Patch"
            ));
        }
        let decode = |item: &Value| {
            Operation::from_value(item).map_err(|cause| {
                format!("failed to decode patches: invalid operation {}: {cause}", item.to_json_as(JsonStyle::Go))
            })
        };
        patch.items().iter().map(decode).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn apply(&self, resource: &Value, mode: Leniency) -> Result<Value, PatchError> {
        let mut editor = Editor { document: resource.clone(), mode, growth: 0 };
        self.0.iter().try_for_each(|operation| editor.perform(operation))?;
        Ok(editor.document)
    }
}

impl Operation {
    fn from_value(item: &Value) -> Result<Self, &'static str> {
        let pointer = |key| item.field(key).as_str().map(Pointer::parse);
        let from = || pointer("from").ok_or("failed to decode 'from': operation, missing from field: missing value");
        let value = || {
            item.get("value").cloned().ok_or("failed to decode 'value': operation, missing value field: missing value")
        };
        let action = match item.field("op").text() {
            "add" => Action::Add(value()?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(value()?),
            "move" => Action::Move(from()?),
            "copy" => Action::Copy(from()?),
            "test" => Action::Test(item.field("value").clone()),
            _ => return Err("unsupported operation"),
        };
        let path = pointer("path").ok_or("failed to decode 'path': operation missing path field: missing value")?;
        Ok(Self { path, action })
    }
}

#[derive(Debug)]
struct Pointer {
    text: Str,
    tokens: Vec<Str>,
}

impl Pointer {
    fn parse(text: &str) -> Self {
        let unescape = |token: &str| {
            if token.contains('~') { token.replace("~1", "/").replace("~0", "~").into() } else { Str::new(token) }
        };
        // Upstream quirk: whatever precedes the first `/` is ignored.
        Self { text: text.into(), tokens: text.split('/').skip(1).map(unescape).collect() }
    }

    fn is_root(&self) -> bool {
        self.text.is_empty()
    }

    /// The map or list that holds the target, and the target's key in it.
    fn slot<'a>(&'a self, document: &'a mut Value) -> Option<Slot<'a>> {
        let (key, parents) = self.tokens.split_last()?;
        Slot::new(parents.iter().try_fold(document, |node, token| Slot::new(node, token)?.into_value().ok())?, key)
    }
}

impl std::fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A place in a map or list, which may be vacant.
enum Slot<'a> {
    Key(&'a mut Map, &'a str),
    Index(&'a mut List, &'a str),
}

/// Why a slot has no value.
enum Vacancy {
    NoKey(Str),
    OutOfRange(i64),
    NoIndex(Str),
}

impl std::fmt::Display for Vacancy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NoKey(key) => write!(formatter, "unable to get nonexistent key: {key}: missing value"),
            Self::OutOfRange(index) => {
                write!(formatter, "Unable to access invalid index: {index}: invalid index referenced")
            }
            Self::NoIndex(token) => write!(formatter, "strconv.Atoi: parsing {token:?}: invalid syntax"),
        }
    }
}

/// The position that a token names among `count`. A negative index counts from the end.
fn position(token: &str, count: usize) -> Result<usize, Vacancy> {
    let index: i64 = token.parse().map_err(|_| Vacancy::NoIndex(token.into()))?;
    let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
    let position = if index < 0 { count.checked_sub(distance) } else { Some(distance) };
    position.filter(|position| *position < count).ok_or(Vacancy::OutOfRange(index))
}

impl<'a> Slot<'a> {
    fn new(parent: &'a mut Value, token: &'a str) -> Option<Self> {
        match parent {
            Value::Map(map) => Some(Self::Key(map, token)),
            Value::List(items) => Some(Self::Index(items, token)),
            _ => None,
        }
    }

    fn into_value(self) -> Result<&'a mut Value, Vacancy> {
        match self {
            Self::Key(map, key) => map.get_mut(key).ok_or_else(|| Vacancy::NoKey(key.into())),
            Self::Index(items, token) => {
                let position = position(token, items.len())?;
                items.make_mut().get_mut(position).ok_or_else(|| Vacancy::NoIndex(token.into()))
            }
        }
    }

    fn take(self) -> Result<Value, Vacancy> {
        match self {
            Self::Key(map, key) => map.remove(key).ok_or_else(|| Vacancy::NoKey(key.into())),
            Self::Index(items, token) => position(token, items.len()).map(|position| items.remove(position)),
        }
    }

    fn insert(self, value: Value) -> Result<(), String> {
        match self {
            Self::Key(map, key) => map.insert(key, value),
            Self::Index(items, "-") => items.push(value),
            Self::Index(items, token) => match position(token, items.len() + 1) {
                Ok(position) => items.insert(position, value),
                Err(vacancy @ Vacancy::NoIndex(_)) => {
                    return Err(format!("value was not a proper array index: '{token}': {vacancy}"));
                }
                Err(vacancy) => return Err(vacancy.to_string()),
            },
        }
        Ok(())
    }
}

struct Editor {
    document: Value,
    mode: Leniency,
    growth: usize,
}

impl Editor {
    fn perform(&mut self, Operation { path, action }: &Operation) -> Result<(), PatchError> {
        match action {
            Action::Add(value) | Action::Replace(value) if path.is_root() => {
                check_depth(path, value).map(|()| self.document = value.clone())
            }
            Action::Add(value) => self.add(path, value),
            Action::Remove => self.remove(path),
            Action::Replace(value) => self.replace(path, value),
            Action::Move(from) => self.relocate(from, path),
            Action::Copy(from) => self.copy(from, path),
            Action::Test(value) => self.test(path, value),
        }
    }

    fn add(&mut self, path: &Pointer, value: &Value) -> Result<(), PatchError> {
        check_depth(path, value)?;
        if self.mode == Leniency::Kyverno {
            create_parents(&mut self.document, &path.tokens, &mut self.growth)?;
        }
        let slot = path.slot(&mut self.document).ok_or_else(|| missing("add", format!("path: \"{path}\"")))?;
        slot.insert(value.clone()).map_err(|cause| format!("error in add for path: '{path}': {cause}").into())
    }

    fn remove(&mut self, path: &Pointer) -> Result<(), PatchError> {
        let cause = match (path.slot(&mut self.document).map(Slot::take), self.mode) {
            (Some(Ok(_)), _) | (None | Some(Err(Vacancy::NoKey(_) | Vacancy::OutOfRange(_))), Leniency::Kyverno) => {
                return Ok(());
            }
            (None, _) => return Err(missing("remove", format!("path: \"{path}\""))),
            (Some(Err(Vacancy::NoKey(key))), _) => format!("Unable to remove nonexistent key: {key}: missing value"),
            (Some(Err(vacancy)), _) => vacancy.to_string(),
        };
        Err(format!("error in remove for path: '{path}': {cause}").into())
    }

    fn replace(&mut self, path: &Pointer, value: &Value) -> Result<(), PatchError> {
        check_depth(path, value)?;
        match path.slot(&mut self.document).ok_or_else(|| missing("replace", format!("path: {path}")))? {
            // Upstream quirk: the API server lets `replace` add a key to a map.
            Slot::Key(map, key) if self.mode == Leniency::Strict => map.insert(key, value.clone()),
            slot => *slot.into_value().map_err(|_| missing("replace", format!("key: {path}")))? = value.clone(),
        }
        Ok(())
    }

    fn relocate(&mut self, from: &Pointer, path: &Pointer) -> Result<(), PatchError> {
        if from.is_root() {
            return Err("unable to move entire document to another path: invalid state detected".to_owned().into());
        }
        let source = from.slot(&mut self.document).ok_or_else(|| missing("move", format!("from path: {from}")))?;
        let key = from.tokens.last().map_or("", Str::as_str);
        let value = source.take().map_err(|cause| format!("error in move for path: '{key}': {cause}"))?;
        check_depth(path, &value)?;
        let slot = path.slot(&mut self.document).ok_or_else(|| missing("move", format!("destination path: {path}")))?;
        slot.insert(value).map_err(|cause| format!("error in move for path: '{path}': {cause}").into())
    }

    fn copy(&mut self, from: &Pointer, path: &Pointer) -> Result<(), PatchError> {
        let source = self.read(from).ok_or_else(|| missing("copy", format!("from path: \"{from}\"")))?;
        let value = match source {
            // Upstream quirk: the API server copies an absent key as null.
            Err(Vacancy::NoKey(_)) if self.mode == Leniency::Strict => Value::Null,
            source => source.map_err(|cause| format!("error in copy for from: '{from}': {cause}"))?,
        };
        check_depth(path, &value)?;
        grow(&mut self.growth, weight(&value))?;
        let slot = path.slot(&mut self.document).ok_or_else(|| missing("copy", format!("destination path: {path}")))?;
        slot.insert(value).map_err(|cause| format!("error while adding value during copy: {cause}").into())
    }

    fn test(&mut self, path: &Pointer, expected: &Value) -> Result<(), PatchError> {
        let absent = || format!("test operation does not apply: is missing path: {path}: missing value");
        let found = match self.read(path).ok_or_else(absent)? {
            Ok(value) => value,
            // Upstream quirk: an absent key equals null.
            Err(Vacancy::NoKey(_)) => Value::Null,
            Err(cause) => return Err(format!("error in test for path: '{path}': {cause}").into()),
        };
        if found == *expected { Ok(()) } else { Err(PatchError::TestFailed(path.text.clone())) }
    }

    /// `None` if the parent is missing.
    fn read(&mut self, path: &Pointer) -> Option<Result<Value, Vacancy>> {
        if path.is_root() {
            return Some(Ok(self.document.clone()));
        }
        Some(path.slot(&mut self.document)?.into_value().cloned())
    }
}

fn missing(operation: &str, what: String) -> PatchError {
    format!("{operation} operation does not apply: doc is missing {what}: missing value").into()
}

/// Creates what is absent or null on the way: a list where an index follows, else a map.
///
/// Upstream quirk: a list is padded with nulls up to the index.
fn create_parents(node: &mut Value, tokens: &[Str], growth: &mut usize) -> Result<(), PatchError> {
    let [token, rest @ ..] = tokens else { return Ok(()) };
    let Some(next) = rest.first() else { return Ok(()) };
    if !matches!(Slot::new(node, token).map(Slot::into_value), Some(Ok(child)) if !child.is_null()) {
        // Upstream quirk: a parent whose name needs escaping is not created, so the `add` fails.
        if token.contains(['/', '~']) {
            return Ok(());
        }
        let mut child = match next.parse::<i64>() {
            Ok(index @ ..-1) => {
                return Err(format!(
                    "Unable to ensure path for negative index other than -1: {index}: invalid index referenced"
                )
                .into());
            }
            Err(_) if next != "-" => Value::Map(Map::new()),
            _ => Value::List(List::new()),
        };
        pad(&mut child, next, growth)?;
        pad(node, token, growth)?;
        // A token that names no place is reported by the `add` itself.
        _ = Slot::new(node, token).map(|slot| slot.insert(child));
    }
    match Slot::new(node, token).map(Slot::into_value) {
        Some(Ok(child @ (Value::Map(_) | Value::List(_)))) => create_parents(child, rest, growth),
        Some(Ok(_)) => Err("invalid state detected".to_owned().into()),
        _ => Ok(()),
    }
}

fn pad(node: &mut Value, token: &str, growth: &mut usize) -> Result<(), PatchError> {
    if let (Value::List(items), Ok(index)) = (node, token.parse::<usize>()) {
        let count = index.saturating_sub(items.len());
        grow(growth, count.saturating_mul(size_of::<Value>()))?;
        items.extend(std::iter::repeat_n(Value::Null, count));
    }
    Ok(())
}

fn grow(growth: &mut usize, bytes: usize) -> Result<(), PatchError> {
    *growth = growth.saturating_add(bytes);
    if *growth > MAX_GROWTH {
        return Err(PatchError::TooLarge);
    }
    Ok(())
}

fn check_depth(path: &Pointer, value: &Value) -> Result<(), PatchError> {
    if path.tokens.len() + depth(value) > MAX_DEPTH {
        return Err(PatchError::TooDeep);
    }
    Ok(())
}

fn depth(value: &Value) -> usize {
    let children = value.items().iter().chain(value.entries().iter().map(|(_, child)| child));
    children.map(|child| depth(child) + 1).max().unwrap_or_default()
}
