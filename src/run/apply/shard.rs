//! `--shard I/N`: one stable share of the work.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::kube::Identity;
use crate::run::render::Target;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// From 0.
    index: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse::<u64>().ok().zip(count.parse().ok()));
        let (index, count) =
            numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("expected I/N, with I from 1 to N")?;
        Ok(Self { index: index - 1, count })
    }
}

impl Shard {
    /// Whether one share renders and checks all of `target`. One that holds a whole cluster is shared out by resource.
    pub(crate) fn takes_whole(target: &Target) -> bool {
        matches!(target, Target::Kustomize(_) | Target::Helm(_))
    }

    /// Goes by kind and name alone, so that neither another file nor another release moves a resource.
    pub(crate) fn has_resource(self, resource: &Identity) -> bool {
        self.has(&format!("{}/{}", resource.kind, resource.name))
    }

    /// For what belongs to no resource, such as a file that does not parse.
    pub(crate) fn has(self, name: &str) -> bool {
        let digest = Sha256::digest(name);
        digest.first_chunk().is_some_and(|bytes| u64::from_be_bytes(*bytes) % self.count == self.index)
    }
}
