//! The fake dynamic client: an overlay that holds one trigger's writes.

use std::collections::BTreeMap;

use crate::kube::Identity;
use crate::value::Value;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct AlreadyExists;

#[derive(Debug, Default)]
pub(crate) struct Overlay {
    written: BTreeMap<Identity, Value>,
}

impl Overlay {
    pub(crate) fn create(&mut self, object: &Value) -> Result<(), AlreadyExists> {
        let identity = Identity::of(object);
        if self.written.contains_key(&identity) {
            return Err(AlreadyExists);
        }
        self.written.insert(identity, object.clone());
        Ok(())
    }
}
