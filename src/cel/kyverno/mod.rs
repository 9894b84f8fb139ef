//! Kyverno's libraries, and Kubernetes' `authorizer`, which also asks the host.
//!
//! Most functions have two spellings: the first one, and the one that Kyverno 1.18 added.

mod authorizer;
mod generator;
mod global_context;
mod gzip;
mod hash;
mod http;
mod image;
mod image_data;
mod json;
mod math;
mod random;
mod resource;
mod time;
mod transform;
mod user;
mod x509;
mod yaml;

pub(crate) use authorizer::authorizer;

mod image_verification;

pub(crate) use image_verification::Attestor;

use super::function::Function;

pub(super) static LIBRARIES: &[&[Function]] = &[
    &image_verification::FUNCTIONS,
    &authorizer::FUNCTIONS,
    &generator::FUNCTIONS,
    &global_context::FUNCTIONS,
    &gzip::FUNCTIONS,
    &hash::FUNCTIONS,
    &http::FUNCTIONS,
    &image::FUNCTIONS,
    &image_data::FUNCTIONS,
    &json::FUNCTIONS,
    &math::FUNCTIONS,
    &random::FUNCTIONS,
    &resource::FUNCTIONS,
    &time::FUNCTIONS,
    &transform::FUNCTIONS,
    &user::FUNCTIONS,
    &x509::FUNCTIONS,
    &yaml::FUNCTIONS,
];
