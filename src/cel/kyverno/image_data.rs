//! What a registry knows of an image. Its metadata can be prepared; signatures and attestations cannot.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::json::with_doubles;
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "image.getMetadata(string) -> dyn" => metadata,
        "gives what the registry knows of an image", impure, also("image.GetMetadata");
    "getImageData(string) -> dyn" => metadata, "is `image.getMetadata` for an ImageValidatingPolicy", impure;
    "extractPayload(string, string) -> dyn" => verify, "gives the content of an image's verified attestation", impure;
}

fn metadata(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let reference = first_text(arguments, call)?;
    let data = call.host.image_data(reference).ok_or_else(|| {
        Error::Offline(
            format!("`{reference}` needs a registry; add the image to `images` of a `--context-file`").into(),
        )
    })?;
    Ok((&with_doubles(data)).into())
}

fn verify(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(reference), ..] = arguments else { return Err(Error::NoOverload) };
    Err(Error::Offline(format!("the signatures and attestations of `{reference}` need a registry").into()))
}
