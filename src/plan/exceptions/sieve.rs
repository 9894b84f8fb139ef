//! Tells apart the exceptions that a resource's namespace and name do not.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::demands::{Demand, Fact};
use super::index::ByPattern;
use crate::kube::wildcard::starts_with_wildcard;
use crate::value::{Arrange, Str};

/// Demands with several patterns multiply. One that would file an exception more often than this is left out.
const MOST_COPIES: usize = 64;
/// Each is a level of the tree.
const MOST_DEMANDS: usize = 16;

/// The texts of a fact. `None` if they are not known, which rules nothing out.
pub(crate) type Reader<'a> = &'a dyn Fn(&Fact) -> Option<Vec<Str>>;

/// A tree, in which each exception lies at the end of its demands.
#[derive(Debug, Default)]
pub(super) struct Sieve {
    here: Vec<usize>,
    branches: FxHashMap<Reading, (Fact, ByPattern<Sieve>)>,
}

/// Equal for facts that read the same texts in the same direction.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Reading {
    fact: Discriminant<Fact>,
    expression: Str,
    is_backwards: bool,
}

impl Sieve {
    pub(super) fn insert(&mut self, number: usize, demands: &[Demand]) {
        self.file(number, demands.get(..MOST_DEMANDS).unwrap_or(demands), 1);
    }

    fn file(&mut self, number: usize, demands: &[Demand], copies: usize) {
        let Some((Demand { expression, fact, patterns }, later)) = demands.split_first() else {
            return self.here.push(number);
        };
        if copies > 1 && patterns.len() > 1 && copies * patterns.len() > MOST_COPIES {
            return self.file(number, later, copies);
        }
        for pattern in patterns {
            let is_backwards = starts_with_wildcard(pattern);
            let reading = Reading { fact: discriminant(fact), expression: expression.clone(), is_backwards };
            let (_, branch) = self.branches.entry(reading).or_insert_with(|| (fact.clone(), ByPattern::default()));
            branch.entry(&turned(pattern, is_backwards)).file(number, later, copies * patterns.len());
        }
    }

    /// Adds the numbers of the exceptions that are not ruled out, in any order and perhaps more than once.
    pub(super) fn find(&self, read: Reader<'_>, found: &mut Vec<usize>) {
        found.extend(&self.here);
        for (Reading { is_backwards, .. }, (fact, branch)) in &self.branches {
            let Some(texts) = read(fact) else {
                branch.all().for_each(|sieve| sieve.find(read, found));
                continue;
            };
            let mut fitting = Vec::new();
            for text in texts {
                fitting.extend(branch.get(&turned(&text, *is_backwards)));
            }
            // Many labels may fit one pattern.
            fitting.arrange_by_key(|sieve| std::ptr::from_ref::<Self>(sieve));
            fitting.dedup_by_key(|sieve| std::ptr::from_ref::<Self>(sieve));
            fitting.iter().for_each(|sieve| sieve.find(read, found));
        }
    }
}

fn turned(text: &Str, is_backwards: bool) -> Str {
    if is_backwards { text.chars().rev().collect() } else { text.clone() }
}
