//! A route from the root of a value to one of its nodes.

use std::fmt::{self, Write};

use super::Str;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    Key(Str),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<&Str> for Step {
    fn from(key: &Str) -> Self {
        Self::Key(key.clone())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Displays as `spec.containers[0].image`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Path(Vec<Step>);

impl Path {
    pub(crate) const fn root() -> Self {
        Self(Vec::new())
    }

    /// The root, with room for the steps of most paths.
    pub(crate) fn with_room() -> Self {
        Self(Vec::with_capacity(12))
    }

    pub(crate) fn of_keys(keys: &[&str]) -> Self {
        keys.iter().map(|key| Step::from(*key)).collect()
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.0
    }

    pub(crate) fn push(&mut self, step: impl Into<Step>) {
        self.0.push(step.into());
    }

    pub(crate) fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    pub(crate) fn child(&self, step: impl Into<Step>) -> Self {
        self.followed_by(&[step.into()])
    }

    pub(crate) fn join(&self, rest: &Self) -> Self {
        self.followed_by(&rest.0)
    }

    fn followed_by(&self, steps: &[Step]) -> Self {
        Self([&self.0, steps].concat())
    }

    /// The RFC 6901 JSON pointer, with `~` and `/` escaped.
    pub(crate) fn pointer(&self) -> String {
        let mut pointer = String::new();
        for step in &self.0 {
            pointer.push('/');
            match step {
                Step::Key(key) => pointer.push_str(&key.replace('~', "~0").replace('/', "~1")),
                Step::Index(index) => pointer.push_str(itoa::Buffer::new().format(*index)),
            }
        }
        pointer
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) => {
                    if place > 0 {
                        formatter.write_char('.')?;
                    }
                    formatter.write_str(key)?;
                }
                Step::Index(index) => write!(formatter, "[{index}]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_as_dotted_text_and_as_an_escaped_pointer() {
        let path = Path::of_keys(&["spec", "ports"]).child(2).child("a/b~c");
        assert_eq!(path.to_string(), "spec.ports[2].a/b~c");
        assert_eq!(path.pointer(), "/spec/ports/2/a~1b~0c");
    }
}
