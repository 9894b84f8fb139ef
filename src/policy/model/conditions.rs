//! What a classic rule works out before its body: `context` entries, and conditions.

use super::node::{INLINE, List, blocks};
use super::{Node, Sited};
use crate::value::Value;

blocks! {
    /// Upstream quirk: the CRD leaves conditions untyped and Go's JSON decoder reads them, which ignores case.
    Conditions where caseless = true {
        any: List<Condition> = "any",
        all: List<Condition> = "all",
        /// The old form, a bare list that means `all`.
        bare: List<Condition> = INLINE,
    }

    Condition where caseless = true {
        left: Value = "key",
        operator: str = "operator",
        right: Value = "value",
        message: str = "message",
    }

    Denial {
        conditions: Conditions = "conditions",
    }

    ContextEntry {
        name: str = "name",
        variable: Variable = "variable",
        config_map: ConfigMap = "configMap",
        api_call: ApiCall = "apiCall",
        image_registry: ImageRegistry = "imageRegistry",
        global_reference: GlobalReference = "globalReference",
    }

    Variable {
        value: Value = "value",
        query: str = "jmesPath",
        default: Value = "default",
    }

    ConfigMap {
        name: str = "name",
        namespace: str = "namespace",
    }

    ApiCall {
        method: str = "method",
        url_path: str = "urlPath",
        service: Service = "service",
        query: str = "jmesPath",
        default: Value = "default",
        data: List<Pair> = "data",
    }

    Pair {
        key: str = "key",
        value: Value = "value",
    }

    Header {
        key: str = "key",
        value: str = "value",
    }

    Service {
        url: str = "url",
        ca_bundle: str = "caBundle",
        headers: List<Header> = "headers",
    }

    ImageRegistry {
        reference: str = "reference",
        query: str = "jmesPath",
        ..["imageRegistryCredentials"]
    }

    GlobalReference {
        name: str = "name",
        query: str = "jmesPath",
    }
}

impl Conditions {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Node<Condition>> {
        self.bare.iter().chain(self.any.iter()).chain(self.all.iter())
    }
}

/// Where a context entry gets its data.
#[derive(Clone, Copy)]
pub(crate) enum DataSource<'a> {
    ConfigMap(&'a Node<ConfigMap>),
    ApiCall(&'a Node<ApiCall>),
    ImageRegistry(&'a Node<ImageRegistry>),
    GlobalReference(&'a Node<GlobalReference>),
    Variable(&'a Node<Variable>),
}

impl ContextEntry {
    /// The sources that are given. A sound entry has one.
    pub(crate) fn sources(&self) -> impl Iterator<Item = DataSource<'_>> {
        let sources = [
            self.config_map.given().map(DataSource::ConfigMap),
            self.api_call.given().map(DataSource::ApiCall),
            self.image_registry.given().map(DataSource::ImageRegistry),
            self.global_reference.given().map(DataSource::GlobalReference),
            self.variable.given().map(DataSource::Variable),
        ];
        sources.into_iter().flatten()
    }
}

impl<'a> DataSource<'a> {
    /// The JMESPath that picks from the data, if it has one.
    pub(crate) fn query(self) -> Option<&'a Node<str>> {
        let query = match self {
            Self::ConfigMap(_) => return None,
            Self::ApiCall(call) => &call.query,
            Self::ImageRegistry(registry) => &registry.query,
            Self::GlobalReference(reference) => &reference.query,
            Self::Variable(variable) => &variable.query,
        };
        query.is_set().then_some(query)
    }
}
