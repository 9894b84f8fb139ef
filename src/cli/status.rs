//! The flags of `status`, which keeps the record of whether Kyverno's webhook is live.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use crate::run::status::{self, DeploymentName, Options};
use crate::run::{Console, IgnoreRules, Loader};

pub(super) const EXAMPLES: &str = "\
Example:
  kubectl get deployments -n kyverno -o yaml | kyverno-rs status -r - --set active > patch.json
  kubectl patch deployment kyverno -n kyverno --type json --patch-file patch.json";

#[derive(Args)]
pub(super) struct Arguments {
    /// Files or folders that hold Kyverno's Deployment; `-` is stdin. Repeat it, or separate paths with commas
    #[arg(short, long, required = true, value_name = "PATH", value_delimiter = ',', value_hint = ValueHint::AnyPath)]
    resource: Vec<PathBuf>,

    /// Kyverno's Deployment, if neither kyverno/kyverno nor kyverno/kyverno-admission-controller
    #[arg(long, value_name = "NS/NAME", value_parser = deployment_name)]
    deployment: Option<DeploymentName>,

    /// Record this status, instead of reporting the recorded one and probing the webhook
    #[arg(long, value_name = "STATUS")]
    set: Option<Webhook>,

    /// Write the updated Deployment and any Event to a file (if PATH ends in .yaml or .yml) or a folder
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Webhook {
    Active,
    Inactive,
}

fn deployment_name(text: &str) -> Result<DeploymentName, &'static str> {
    match text.split('/').collect::<Vec<_>>().as_slice() {
        &[namespace, name] if !namespace.is_empty() && !name.is_empty() => {
            Ok(DeploymentName { namespace: namespace.into(), name: name.into() })
        }
        _ => Err("give the namespace and the name, as in `kyverno/kyverno`"),
    }
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let set = self.set.map(|webhook| webhook == Webhook::Active);
        let loader = Loader::on_one_thread(&ignore);
        let options =
            Options { resources: self.resource, deployment: self.deployment, set, output: self.output, loader };
        status::run(&options, console).unwrap_or_else(|problems| {
            console.diagnose_all(&problems);
            1
        })
    }
}
