//! Kubernetes' format library: named checks of a string, each giving the API server's complaints.

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::go::time::Time;
use crate::go::url::Url;
use crate::kube::names::{MAX_LABEL, MAX_SUBDOMAIN, is_dns_word, is_label_word};
use crate::value::Value;

/// Declares each format both for `format.named` and as a function of its own.
macro_rules! formats {
    ($($name:literal => $check:expr, $what:literal;)*) => {
        const FORMATS: &[Format] = &[$(Format { name: $name, check: $check }),*];

        functions! {
            in Kubernetes;
            "format.named(string) -> optional<NamedFormat>" =>
                |args, call| Ok(Val::optional(named(super::first_text(args, call)?))), "finds a format by its name";
            "<NamedFormat>.validate(string) -> optional<list<string>>" => validate,
                "lists what is wrong with a string, if anything is";
            $(concat!("format.", $name, "() -> NamedFormat") => |_, _| named($name).ok_or(Error::NoOverload),
                concat!("gives the format of ", $what);)*
        }
    };
}

formats! {
    "dns1123Label" => dns1123_label, "a DNS label, such as the name of a Namespace";
    "dns1123Subdomain" => subdomain, "DNS labels joined by dots, such as the name of a Pod";
    "dns1035Label" => dns1035_label, "a DNS label that starts with a letter";
    "dns1123LabelPrefix" => |text| dns1123_label(&completed(text)), "the start of a `dns1123Label`";
    "dns1123SubdomainPrefix" => |text| subdomain(&completed(text)), "the start of a `dns1123Subdomain`";
    "dns1035LabelPrefix" => |text| dns1035_label(&completed(text)), "the start of a `dns1035Label`";
    "qualifiedName" => qualified_name, "a label's key";
    "labelValue" => |text| too_long(text, MAX_LABEL, "bytes").chain(unless(is_label_word(text), LABEL_VALUE)).collect(),
        "a label's value";
    "uri" => |text| Url::check_request(text).err().into_iter().collect(), "an absolute URL or path";
    "uuid" => |text| unless(is_uuid(text), "does not match the UUID format").collect(), "a UUID";
    "byte" => |text| unless(is_base64(text), "invalid base64").collect(), "padded base64";
    "date" => |text| unless(is_date(text), "invalid date").collect(), "a date such as `2024-02-29`";
    "datetime" => |text| unless(is_date_time(text), "invalid datetime").collect(), "an RFC 3339 time";
}

const DNS1123_LABEL: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and \
    must start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const SUBDOMAIN: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or \
    '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const DNS1035_LABEL: &str = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an \
    alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used for \
    validation is '[a-z]([-a-z0-9]*[a-z0-9])?')";
const NAME_PART: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an \
    alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const LABEL_VALUE: &str = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or \
    '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', regex \
    used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";

#[derive(Clone, Copy, Debug)]
struct Format {
    name: &'static str,
    check: fn(&str) -> Vec<String>,
}

impl Opaque for Format {
    fn type_name(&self) -> &'static str {
        "kubernetes.NamedFormat"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.name == other.name)
    }

    fn to_value(&self) -> Value {
        Value::String(self.name.into())
    }
}

fn named(name: &str) -> Option<Val> {
    FORMATS.iter().find(|format| format.name == name).copied().map(Val::opaque)
}

fn validate(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::String(text)] = args else { return Err(Error::NoOverload) };
    call.charge(text.len() / 10)?;
    let complaints = (super::argument::<Format>(args, 0)?.check)(text);
    Ok(Val::optional((!complaints.is_empty()).then(|| complaints.into_iter().map(Val::from).collect())))
}

fn unless(holds: bool, complaint: &'static str) -> impl Iterator<Item = String> {
    (!holds).then(|| complaint.into()).into_iter()
}

fn too_long(text: &str, most: usize, unit: &str) -> impl Iterator<Item = String> + use<> {
    (text.len() > most).then(|| format!("must be no more than {most} {unit}")).into_iter()
}

/// Upstream quirk: a prefix may end in a dash, which is replaced together with the letter before it.
fn completed(prefix: &str) -> String {
    let mut name = prefix.to_owned();
    if name.len() > 1 && name.ends_with('-') {
        name.truncate(name.floor_char_boundary(name.len() - 2));
        name.push('a');
    }
    name
}

fn is_dotted_words(text: &str) -> bool {
    text.split('.').all(is_dns_word)
}

fn dns1123_label(text: &str) -> Vec<String> {
    let complaint = if is_dotted_words(text) { "must not contain dots" } else { DNS1123_LABEL };
    too_long(text, MAX_LABEL, "characters").chain(unless(is_dns_word(text), complaint)).collect()
}

fn dns1035_label(text: &str) -> Vec<String> {
    let fits = is_dns_word(text) && text.starts_with(|letter: char| letter.is_ascii_lowercase());
    too_long(text, MAX_LABEL, "characters").chain(unless(fits, DNS1035_LABEL)).collect()
}

fn subdomain(text: &str) -> Vec<String> {
    too_long(text, MAX_SUBDOMAIN, "characters").chain(unless(is_dotted_words(text), SUBDOMAIN)).collect()
}

fn qualified_name(text: &str) -> Vec<String> {
    const EMPTY: &str = "must be non-empty";
    let (of_prefix, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a valid label key {NAME_PART} {prefix}")];
        }
        Some(("", name)) => (vec![EMPTY.into()], name),
        Some((prefix, name)) => {
            (too_long(prefix, MAX_SUBDOMAIN, "bytes").chain(unless(is_dotted_words(prefix), SUBDOMAIN)).collect(), name)
        }
    };
    let of_name = unless(!name.is_empty(), EMPTY)
        .chain(too_long(name, MAX_LABEL, "bytes"))
        .chain(unless(!name.is_empty() && is_label_word(name), NAME_PART));
    let of_prefix = of_prefix.iter().map(|complaint| format!("prefix part {complaint}"));
    of_prefix.chain(of_name.map(|complaint| format!("name part {complaint}"))).collect()
}

/// Each dash is optional.
fn is_uuid(text: &str) -> bool {
    let rest = [8, 4, 4, 4, 12].into_iter().try_fold(text, |rest, length| {
        let (digits, rest) = rest.split_at_checked(length)?;
        digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| rest.strip_prefix('-').unwrap_or(rest))
    });
    rest == Some("") && !text.ends_with('-')
}

fn is_base64(text: &str) -> bool {
    let letters = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && letters.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}

fn is_date(text: &str) -> bool {
    Time::parse("2006-01-02", text).is_ok()
}

/// Upstream quirk: any letter may stand before the fraction, any digits in the offset, and anything after a second `T`.
fn is_date_time(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut parts = text.split('t');
    let (Some(date), Some(time)) = (parts.next(), parts.next()) else { return false };
    let is_digits = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    let clock = match time.as_bytes() {
        [clock @ .., b'z'] => clock,
        [clock @ .., b'+' | b'-', a, b, b':', c, d] if is_digits(&[*a, *b, *c, *d]) => clock,
        _ => return false,
    };
    let [a, b, b':', c, d, b':', e, f, fraction @ ..] = clock else { return false };
    let fields = [([*a, *b], b"23"), ([*c, *d], b"59"), ([*e, *f], b"59")];
    is_date(date)
        && fields.iter().all(|(digits, most)| is_digits(digits) && digits <= *most)
        && fraction.split_first().is_none_or(|(_, digits)| is_digits(digits))
}
