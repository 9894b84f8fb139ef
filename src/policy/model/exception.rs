//! The two kinds of PolicyException: for classic policies, and for Kyverno's CEL kinds.

use super::node::{Flag, List, blocks};
use super::{Clause, Conditions, ControlExclusion, NamedExpression};

blocks! {
    ExceptionSpec {
        entries: List<ExceptionEntry> = "exceptions",
        matched: Clause = "match",
        /// Kyverno's CRD lacks it.
        excluded: Clause = "exclude",
        conditions: Conditions = "conditions",
        controls: List<ControlExclusion> = "podSecurity",
        background: Flag = "background",
    }

    ExceptionEntry {
        policy_name: str = "policyName",
        rule_names: List<str> = "ruleNames",
    }

    CelExceptionSpec {
        policies: List<PolicyRef> = "policyRefs",
        match_conditions: List<NamedExpression> = "matchConditions",
        images: List<str> = "images",
        allowed_values: List<str> = "allowedValues",
        report_result: str = "reportResult",
        expires_at: str = "expiresAt",
        ..["evaluationMode", "properties"]
    }

    PolicyRef {
        kind: str = "kind",
        name: str = "name",
    }
}
