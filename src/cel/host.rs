//! What the libraries ask of the world outside the expression.

pub(crate) trait Host {
    fn now(&self) -> jiff::Timestamp;
}
