//! A decoded part of a policy, and how each type of part is decoded.
//!
//! Decoding cannot fail. A part that is absent or of the wrong type reads as empty, and `structure` reports it.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::site::{AtSite, Site, Sited};
use crate::value::{Str, Value};

/// In place of a key: the field reads the same node as the struct that has it.
pub(super) const INLINE: &str = "";

pub(crate) type Flag = Option<bool>;
pub(crate) type Integer = Option<i64>;
pub(crate) type List<T> = [Node<T>];

/// The entries of a map whose keys the author chooses.
pub(crate) struct Entries<T: Decode + ?Sized>(Vec<Node<T>>);

pub(crate) struct Node<T: Decode + ?Sized> {
    site: Site,
    held: T::Held,
}

pub(crate) trait Decode: 'static {
    /// What a node keeps beside the written value. It is cheap to clone.
    type Held: Clone + Send + Sync;

    fn decode(site: &Site) -> Self::Held;

    fn view<'a>(held: &'a Self::Held, written: &'a Value) -> &'a Self;

    /// Holds this type against the schema of a place where it is read, and gives the keys that it knows there.
    #[cfg(test)]
    fn audit(schema: crate::schema::Schema, audit: &mut super::tests::Audit) -> Vec<&'static str>;
}

impl<T: Decode + ?Sized> Node<T> {
    #[inline(never)]
    pub(super) fn at(site: Site) -> Self {
        Self { held: T::decode(&site), site }
    }

    /// Decodes a value that stands in no policy, such as a part whose variables have been filled in.
    pub(crate) fn of(written: &Value) -> Self {
        Self::at(Site::root(written))
    }

    /// The same place, decoded from another value.
    pub(crate) fn rewritten(&self, written: Value) -> Self {
        Self::at(self.site.holding(written))
    }

    pub(crate) fn given(&self) -> Option<&Self> {
        self.is_given().then_some(self)
    }
}

impl Node<str> {
    pub(crate) fn to_str(&self) -> Str {
        if let Value::String(text) = self.written() { text.clone() } else { Str::default() }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        **self == *text
    }
}

impl Node<Flag> {
    pub(crate) fn is_true(&self) -> bool {
        self.held == Some(true)
    }

    pub(crate) fn is_false(&self) -> bool {
        self.held == Some(false)
    }
}

impl Node<List<str>> {
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.iter().map(Deref::deref)
    }

    pub(crate) fn to_strs(&self) -> Vec<Str> {
        self.iter().map(Node::to_str).collect()
    }
}

impl<T: Decode + ?Sized> Entries<T> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Node<T>> {
        self.0.iter()
    }

    pub(crate) fn named(&self, key: &str) -> Option<&Node<T>> {
        self.iter().find(|entry| entry.key() == key)
    }
}

impl<T: Decode + ?Sized> AtSite for Node<T> {
    fn site(&self) -> &Site {
        &self.site
    }
}

impl<T: Decode + ?Sized> Deref for Node<T> {
    type Target = T;

    fn deref(&self) -> &T {
        T::view(&self.held, self.site.written())
    }
}

impl<T: Decode + ?Sized> Clone for Node<T> {
    fn clone(&self) -> Self {
        Self { site: self.site.clone(), held: self.held.clone() }
    }
}

impl<T: Decode + ?Sized> fmt::Debug for Node<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written().fmt(formatter)
    }
}

impl fmt::Display for Node<str> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self)
    }
}

/// A leaf: what it holds, how that is read, how it is viewed, and the shapes of a schema that it fits.
macro_rules! leaf {
    ($type:ty, $held:ty, $decode:expr, $view:expr, $shapes:pat) => {
        impl Decode for $type {
            type Held = $held;

            fn decode(site: &Site) -> $held {
                $decode(site.written())
            }

            fn view<'a>(held: &'a $held, written: &'a Value) -> &'a Self {
                let view: for<'v> fn(&'v $held, &'v Value) -> &'v Self = $view;
                view(held, written)
            }

            #[cfg(test)]
            fn audit(schema: crate::schema::Schema, audit: &mut super::tests::Audit) -> Vec<&'static str> {
                audit.leaf::<Self>(schema, |shape| matches!(shape, $shapes))
            }
        }
    };
}

leaf!(str, (), |_| (), |_, written| written.text(), crate::schema::Shape::String);
leaf!(Flag, Flag, Value::as_bool, |held, _| held, crate::schema::Shape::Boolean);
leaf!(Integer, Integer, Value::as_i64, |held, _| held, crate::schema::Shape::Integer);
// A free-form body, such as a pattern, a patch or generated data.
leaf!(Value, (), |_| (), |_, written| written, _);

impl<T: Decode + ?Sized> Decode for List<T> {
    type Held = Option<Arc<Self>>;

    fn decode(site: &Site) -> Self::Held {
        (!site.written().items().is_empty()).then(|| site.items().map(Node::at).collect())
    }

    fn view<'a>(held: &'a Self::Held, _: &'a Value) -> &'a Self {
        held.as_deref().unwrap_or_default()
    }

    #[cfg(test)]
    fn audit(schema: crate::schema::Schema, audit: &mut super::tests::Audit) -> Vec<&'static str> {
        audit.inside::<T>(schema.item())
    }
}

impl<T: Decode + ?Sized> Decode for Entries<T> {
    type Held = Arc<Self>;

    fn decode(site: &Site) -> Self::Held {
        Arc::new(Self(site.entries().map(Node::at).collect()))
    }

    fn view<'a>(held: &'a Self::Held, _: &'a Value) -> &'a Self {
        held
    }

    #[cfg(test)]
    fn audit(schema: crate::schema::Schema, audit: &mut super::tests::Audit) -> Vec<&'static str> {
        audit.inside::<T>(schema.field("any key"))
    }
}

/// Declares structs, each field with its key. The keys after `..` are valid, but bear on nothing offline.
///
/// A test holds these declarations and the catalogue of schemas equal.
macro_rules! blocks {
    ($(
        $(#[$about:meta])*
        $name:ident $(where caseless = $is_caseless:literal)? {
            $($(#[$note:meta])* $field:ident: $type:ty = $key:expr,)*
            $(..[$($unread:literal),* $(,)?])?
        }
    )*) => {$(
        $(#[$about])*
        pub(crate) struct $name {
            $($(#[$note])* pub(crate) $field: $crate::policy::model::Node<$type>,)*
        }

        impl $name {
            fn read(site: &$crate::policy::model::Site) -> Self {
                let mut fields = site.fields(&[$($key),*], false $(|| $is_caseless)?);
                Self { $($field: $crate::policy::model::Node::at(fields.next()),)* }
            }

            #[inline(never)]
            fn absent<'a>() -> &'a Self {
                static ABSENT: std::sync::LazyLock<$name> = std::sync::LazyLock::new(|| $name::read(&Default::default()));
                &ABSENT
            }
        }

        impl $crate::policy::model::node::Decode for $name {
            type Held = Option<std::sync::Arc<Self>>;

            fn decode(site: &$crate::policy::model::Site) -> Self::Held {
                site.has_own_fields().then(|| Self::read(site).into())
            }

            fn view<'a>(held: &'a Self::Held, _: &'a $crate::value::Value) -> &'a Self {
                held.as_deref().unwrap_or_else(Self::absent)
            }

            #[cfg(test)]
            fn audit(schema: $crate::schema::Schema, audit: &mut $crate::policy::model::tests::Audit) -> Vec<&'static str> {
                let mut known = Vec::new();
                $(known.extend(audit.field::<Self, $type>(schema, $key));)*
                $($(known.extend(audit.field::<Self, $crate::value::Value>(schema, $unread));)*)?
                known
            }
        }
    )*};
}
pub(super) use blocks;
