//! The flags that narrow what `apply` and `compare` check: rules by name or severity, and resources as a cluster does.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::plan::{Filter, SEVERITIES};

#[derive(Args)]
pub(super) struct SelectionFlags {
    /// Report only these policies or rules: `POLICY`, `POLICY/RULE` or `RULE`, with wildcards. Repeat it for more
    #[arg(long, value_name = "GLOB", value_delimiter = ',', help_heading = "Selection")]
    only: Vec<String>,

    /// Report only the policies of this severity or a higher one, and those that state none
    #[arg(long, value_name = "LEVEL", value_parser = SEVERITIES, help_heading = "Selection")]
    min_severity: Option<String>,

    /// Kyverno's ConfigMap. Leave out the resources that its `resourceFilters`, users and webhook selectors exempt
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Selection")]
    pub(super) kyverno_config: Option<PathBuf>,
}

impl SelectionFlags {
    pub(super) fn filter(&self) -> Filter {
        Filter { only: self.only.clone(), min_severity: self.min_severity.clone() }
    }
}
