//! Flux's `${VAR}` substitution, which is a part of Bash's.

use globset::GlobBuilder;

const MOST_DEPTH: usize = 32;
const MOST_BYTES: usize = 16 << 20;
/// Trimming tries a pattern on each prefix.
const LONGEST_TRIMMED: usize = 16 << 10;

pub(super) enum Variable<'a> {
    Set(&'a str),
    Unset,
    /// Only the cluster can tell, and the placeholder is left. `is_set` if it is certain to have a value there.
    Unknown {
        is_set: bool,
    },
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Substituted {
    pub(super) text: String,
    /// The variables that are read without a default.
    pub(super) unset: Vec<String>,
    /// The placeholders that were left.
    pub(super) unknown: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    /// With what follows the `$`.
    Malformed(String),
    TooLarge,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Malformed(text) => write!(formatter, "`${text}` is not a valid substitution"),
            Self::TooLarge => write!(formatter, "the result is past the limit of {} MiB", MOST_BYTES >> 20),
        }
    }
}

pub(super) fn substitute<'a>(text: &'a str, look_up: &'a dyn Fn(&str) -> Variable<'a>) -> Result<Substituted, Refusal> {
    let mut reader = Reader { rest: text, look_up, found: Substituted::default() };
    while let Some((plain, rest)) = reader.rest.split_once('$') {
        reader.found.text.push_str(plain);
        reader.rest = rest;
        if reader.take("{") {
            let quoted = || rest.split_inclusive(['}', '\n']).next().unwrap_or_default().trim_end();
            let value = reader.expansion(0).ok_or_else(|| Refusal::Malformed(quoted().to_owned()))?;
            reader.found.text.push_str(&value);
        } else {
            reader.take("$");
            reader.found.text.push('$');
        }
        if reader.found.text.len() > MOST_BYTES {
            return Err(Refusal::TooLarge);
        }
    }
    reader.found.text.push_str(reader.rest);
    Ok(reader.found)
}

struct Reader<'a> {
    rest: &'a str,
    look_up: &'a dyn Fn(&str) -> Variable<'a>,
    found: Substituted,
}

impl Reader<'_> {
    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Reads from after `${` to after its `}`.
    fn expansion(&mut self, depth: usize) -> Option<String> {
        const DEFAULTS: [&str; 5] = [":=", ":-", ":?", ":+", "="];
        const OTHERS: [&str; 13] = [":", ",,", ",", "^^", "^", "//", "/#", "/%", "/", "##", "#", "%%", "%"];
        let is_length = self.take("#");
        let (name, rest) =
            self.rest.split_at(self.rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_')?);
        self.rest = rest;
        if name.is_empty() || depth > MOST_DEPTH {
            return None;
        }
        let operator = DEFAULTS.into_iter().chain(OTHERS).find(|operator| !is_length && self.take(operator));
        let (operator, before) = (operator.unwrap_or_default(), (self.found.unknown.len(), self.found.unset.len()));
        let (first, second) = self.arguments(operator, depth)?;
        self.take("}").then_some(())?;
        let has_default = DEFAULTS.contains(&operator);
        let value = match (self.look_up)(name) {
            Variable::Set(value) => value,
            Variable::Unset | Variable::Unknown { is_set: false } if has_default => "",
            Variable::Unset => {
                self.found.unset.push(name.into());
                ""
            }
            Variable::Unknown { .. } => {
                self.found.unknown.push(format!("${{{name}}}"));
                return self.found.unknown.last().cloned();
            }
        };
        if has_default && !value.is_empty() {
            self.found.unknown.truncate(before.0);
            self.found.unset.truncate(before.1);
        } else if let Some(unknown) = self.found.unknown.get(before.0).filter(|_| !has_default) {
            return Some(unknown.clone());
        }
        if is_length { Some(value.len().to_string()) } else { apply(operator, value, &first, second.as_deref()) }
    }

    fn arguments(&mut self, operator: &str, depth: usize) -> Option<(String, Option<String>)> {
        Some(match operator {
            "" | "," | ",," | "^" | "^^" => (String::new(), None),
            ":" => {
                let start = self.argument(&[':', '}'], false, depth)?;
                (start, if self.take(":") { Some(self.argument(&['}'], false, depth)?) } else { None })
            }
            "/" | "//" | "/#" | "/%" => {
                let old = self.argument(&['/'], true, depth)?;
                self.take("/").then_some(())?;
                while self.take("/") {}
                let has_new = !self.rest.starts_with('}');
                (old, if has_new { Some(self.argument(&['}'], true, depth)?) } else { None })
            }
            "#" | "##" | "%" | "%%" => (self.argument(&['}'], false, depth)?, None),
            // Only a default may mix text and variables, or be empty.
            _ => {
                let mut default = String::new();
                while !self.rest.starts_with('}') {
                    default.push_str(&self.argument(&['}'], false, depth)?);
                    (default.len() <= MOST_BYTES).then_some(())?;
                }
                (default, None)
            }
        })
    }

    /// One variable, or a run of text.
    fn argument(&mut self, ends: &[char], has_escapes: bool, depth: usize) -> Option<String> {
        if self.take("${") {
            return self.expansion(depth + 1);
        }
        let mut text = String::new();
        while !self.rest.starts_with(ends) && !self.rest.starts_with("${") {
            let mut letters = self.rest.chars();
            if has_escapes && ["$$", "\\/", "\\\\"].iter().any(|escape| self.rest.starts_with(escape)) {
                letters.next();
            }
            text.push(letters.next()?);
            self.rest = letters.as_str();
        }
        (!text.is_empty()).then_some(text)
    }
}

/// `None` where Flux would crash, or the work would be out of bounds.
fn apply(operator: &str, value: &str, first: &str, second: Option<&str>) -> Option<String> {
    let (head, tail) = value.split_at(value.ceil_char_boundary(value.len().min(1)));
    let new = second.unwrap_or_default();
    Some(match operator {
        "," => head.to_lowercase() + tail,
        ",," => value.to_lowercase(),
        "^" => head.to_uppercase() + tail,
        "^^" => value.to_uppercase(),
        ":" => substring(value, first, second)?,
        "/" => value.replacen(first, new, 1),
        "//" if value.matches(first).count().saturating_mul(new.len()) > MOST_BYTES => return None,
        "//" => value.replace(first, new),
        // Unlike Bash, Flux does nothing here if the replacement is empty.
        "/#" => second.and(value.strip_prefix(first)).map_or_else(|| value.into(), |rest| [new, rest].concat()),
        "/%" => second.and(value.strip_suffix(first)).map_or_else(|| value.into(), |rest| [rest, new].concat()),
        "#" | "##" | "%" | "%%" => (value.len() <= LONGEST_TRIMMED).then(|| trim(operator, value, first).into())?,
        // Unlike Bash, Flux reads `:+` and `:?` as defaults too.
        _ if value.is_empty() => first.into(),
        _ => value.into(),
    })
}

fn substring(value: &str, start: &str, length: Option<&str>) -> Option<String> {
    let (Ok(start), Ok(length)) = (start.parse::<isize>(), length.map(str::parse::<isize>).transpose()) else {
        return Some(value.into());
    };
    let start =
        if start < 0 { value.len().saturating_add_signed(start) } else { value.len().min(start.unsigned_abs()) };
    let end = length.map_or(Some(value.len()), |length| start.checked_add_signed(length))?;
    Some(String::from_utf8_lossy(value.as_bytes().get(start..end.min(value.len()))?).into_owned())
}

fn trim<'a>(operator: &str, value: &'a str, pattern: &str) -> &'a str {
    let Ok(glob) = GlobBuilder::new(pattern).backslash_escape(true).build() else { return value };
    let Ok(glob) = globset::GlobSet::new([glob]) else { return value };
    let cuts = (0..=value.len()).filter_map(|cut| value.split_at_checked(cut));
    let parts = cuts.map(|(head, tail)| if operator.starts_with('#') { (head, tail) } else { (tail, head) });
    let kept = parts.filter(|(cut, _)| !cut.is_empty() && glob.is_match(cut)).map(|(_, kept)| kept);
    let length = |kept: &&str| kept.len();
    if operator.len() == 1 { kept.max_by_key(length) } else { kept.min_by_key(length) }.unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(text: &str) -> Result<Substituted, Refusal> {
        substitute(text, &|name| match name {
            "A" => Variable::Set("eu-west-1"),
            "UP" => Variable::Set("ÉA"),
            "P" => Variable::Set("a/b/c.tar.gz"),
            "EMPTY" => Variable::Set(""),
            "SEALED" => Variable::Unknown { is_set: true },
            "MAYBE" => Variable::Unknown { is_set: false },
            _ => Variable::Unset,
        })
    }

    #[test]
    fn every_form_gives_what_flux_gives() {
        for (text, expected) in [
            ("$A ${A} $${A} $$ $$${A} $", "$A eu-west-1 ${A} $ $eu-west-1 $"),
            ("${#A} ${A^} ${A^^} ${UP,} ${UP,,}", "9 Eu-west-1 EU-WEST-1 éA éa"),
            ("${N:=x} ${N=x} ${EMPTY:-x} ${A:-x} ${N:=} ${N:-a${A}b}", "x x x eu-west-1  aeu-west-1b"),
            ("${A:+x} ${N:+x} ${N:?x}", "eu-west-1 x x"),
            ("${A:3} ${A:3:4} ${A:3:99} ${A:99}. ${A:x}", "west-1 west west-1 . eu-west-1"),
            ("${P#*/} ${P##*/} ${P%.*} ${P%%.*} ${P#x}", "b/c.tar.gz c.tar.gz a/b/c.tar a/b/c a/b/c.tar.gz"),
            ("${A/-/_} ${A//-/_} ${A//-/} ${P//\\//-}", "eu_west-1 eu_west_1 euwest1 a-b-c.tar.gz"),
            ("${A/#eu/us} ${A/%1/2} ${A/#eu/} ${A/#west/x}", "us-west-1 eu-west-2 eu-west-1 eu-west-1"),
        ] {
            assert_eq!(run(text), Ok(Substituted { text: expected.into(), ..Substituted::default() }), "{text}");
        }
    }

    #[test]
    fn what_has_no_value_is_told() {
        let found = run("a${N}b ${SEALED:=x} ${MAYBE:=x} ${MAYBE^^} ${A:=${SEALED}}").unwrap();
        assert_eq!(found.text, "ab ${SEALED} x ${MAYBE} eu-west-1");
        assert_eq!((found.unset, found.unknown), (vec!["N".into()], vec!["${SEALED}".into(), "${MAYBE}".into()]));
    }

    #[test]
    fn bad_syntax_is_refused() {
        for text in [
            "${",
            "${}",
            "${A",
            "${A-x}",
            "${a.b}",
            "${A/x}",
            "${A#}",
            "${A//-/a${A}}",
            "${A:3:-1}",
            &"${A:=".repeat(9999),
        ] {
            assert!(run(text).unwrap_err().to_string().contains("is not a valid substitution"), "{text}");
        }
    }
}
