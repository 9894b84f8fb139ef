//! `generator`: hands the objects of a GeneratingPolicy to the host.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "generator.apply(string, list<map<string, dyn>>) -> bool",
    "generator.apply(list<map<string, dyn>>) -> bool" => apply,
        "makes objects in a namespace, which a namespaced policy may leave out", impure, also("generator.Apply");
}

fn apply(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let home = call.host.policy_namespace();
    let (namespace, objects) = match arguments {
        [objects] if !home.is_empty() => (home, objects),
        [Val::String(namespace), objects] => (namespace.as_str(), objects),
        _ => return Err(Error::NoOverload),
    };
    if !home.is_empty() && namespace != home {
        return Err(Error::failed(format_args!(
            "cross-namespace generation denied: policy in \"{home}\" cannot generate into \"{namespace}\""
        )));
    }
    let objects = objects.as_list().ok_or(Error::NoOverload)?;
    if let Some(other) = objects.iter().find(|object| object.as_map().is_none()) {
        return Err(Error::failed(format_args!(
            "failed to generate resources: expected map, got {}",
            other.type_name()
        )));
    }
    for object in objects.iter() {
        let object = object.to_value()?;
        // What `resource.List` gives stands for its items.
        let items = object.field("items").as_list().unwrap_or(std::slice::from_ref(&object));
        call.charge(items.len())?;
        items.iter().try_for_each(|item| call.host.generate(namespace, item.clone()))?;
    }
    Ok(true.into())
}
