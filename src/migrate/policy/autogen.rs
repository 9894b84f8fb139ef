//! Decides whether Kyverno's autogen for the CEL kinds does for a piece what the classic one did for its rule.

use super::piece::Piece;
use super::variables::replaced;
use crate::cel::{Expr, Form};
use crate::migrate::draft::Part;
use crate::migrate::term::Sort;
use crate::policy::PolicyInfo;
use crate::policy::autogen::classic::ANNOTATION;
use crate::policy::model::{AtSite, CelKind, List, Sited, ValidationLoop};
use crate::schema::Schema;
use crate::value::{Map, Value};

const CONTROLLERS: [&str; 6] = ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet", "Job", "CronJob"];

/// What a Pod and a Pod template have in common.
pub(super) fn template_sort() -> Sort {
    Schema::builtin("v1", "PodTemplate").and_then(|own| own.field("template")).map_or(Sort::Unknown, Sort::Schema)
}

/// The `controllers` for those that the policy names: none if it names none, and `None` if one has no such entry.
pub(super) fn controllers(policy: &PolicyInfo) -> Option<Vec<Value>> {
    let names = policy.annotation(ANNOTATION).split(',').filter(|name| !matches!(*name, "" | "none" | "Pod"));
    names.map(|name| CONTROLLERS.contains(&name).then(|| format!("{}s", name.to_lowercase()).into())).collect()
}

/// A classic copy does not move a loop's pattern, even one for the whole object.
pub(super) fn has_pattern_for_object(loops: &List<ValidationLoop>) -> bool {
    loops.iter().any(|each| {
        (each.element_scope.is_false() && each.checks.patterns().any(Sited::is_given))
            || has_pattern_for_object(&each.checks.loops)
    })
}

/// Authors write `request."object"` to keep a classic copy from moving the path.
pub(super) fn has_quoted_root(rule: &dyn AtSite) -> bool {
    rule.site().holds_any(&|_, node| ["bject\".", "bject.\""].iter().any(|quoted| node.text().contains(quoted)))
}

fn is_root(expr: &Expr) -> bool {
    matches!(expr.form(), Form::Name(name) if name == "object" || name == "oldObject")
}

impl Piece {
    pub(super) fn set_controllers(&mut self, controllers: Vec<Value>) {
        self.settings.set(&["autogen", "podControllers", "controllers"], controllers.into());
    }

    /// Autogen does not move `object.?metadata`, but a template may lack that field. So a variable stands for it.
    pub(super) fn name_metadata(&mut self) {
        for (root, name) in [("object", "metadata"), ("oldObject", "oldMetadata")] {
            let (root, empty) = (Expr::name(root), Expr::from(&Value::from(Map::new())));
            let (optional, certain) = (root.optional_field("metadata"), root.field("metadata"));
            let value = Expr::call("has", std::slice::from_ref(&certain)).choose(&certain, &empty);
            self.declare(name, &value, &|part, own| match part.form() {
                Form::Field(parent, key, _) if *parent == optional => Some(own.optional_field(key)),
                _ => None,
            });
            let (optional, certain) = (root.optional_field("spec"), root.field("spec"));
            self.rewrite(&mut |expr| {
                replaced(expr, &|part| match part.form() {
                    Form::Field(parent, key, _) if *parent == optional => Some(certain.optional_field(key)),
                    _ => None,
                })
            });
        }
    }

    /// Whether replacing text moves all that it reads to the Pod template, and nothing else.
    pub(super) fn moves_faithfully(&mut self) -> bool {
        let text = self.spec().to_json();
        let is_moved = match self.kind {
            // Only the `spec` of an apply configuration that is one literal moves.
            CelKind::Mutating => {
                let is_literal = |step: &Part| {
                    matches!(step, Part::Map(fields) if fields.iter().any(|(key, own)| {
                        *key == "applyConfiguration" && own.printed().entries().iter().all(|(_, it)| it.text().starts_with("Object{"))
                    }))
                };
                let are_literals =
                    |(_, part): &(_, Part)| matches!(part, Part::List(steps) if steps.iter().all(is_literal));
                self.variables.is_empty() && !text.contains("metadata") && self.body.iter().all(are_literals)
            }
            // A classic copy reads the template's namespace, where a CEL one reads the controller's.
            _ => !text.contains("bject.metadata.namespace"),
        };
        let mut is_astray = false;
        self.rewrite(&mut |expr| {
            is_astray |= strays(expr);
            expr.clone()
        });
        is_moved && !is_astray
    }
}

/// Whether it reads the object by a path that autogen leaves as it is, or has text that autogen would change.
fn strays(expr: &Expr) -> bool {
    match expr.form() {
        Form::Field(parent, key, is_optional) if is_root(parent) => {
            *is_optional && (key == "spec" || key == "metadata")
        }
        Form::Infix("==" | "!=", operands) if operands.iter().any(|own| own.literal().is_some_and(Value::is_null)) => {
            operands.iter().any(|own| !is_root(own) && strays(own))
        }
        // This is how `pod_security` reads the controller itself.
        Form::Call(None, "optional.of", operands) if operands.iter().all(is_root) => false,
        Form::Literal(value) => ["bject.spec", "bject.metadata"].iter().any(|path| value.text().contains(path)),
        _ => {
            let mut is_found = is_root(expr);
            expr.with_operands(&mut |operand| {
                is_found = is_found || strays(operand);
                operand.clone()
            });
            is_found
        }
    }
}

/// What the controllers but for CronJob have in common, as far as a copy reads it.
pub(super) fn controller_sort() -> Sort {
    Schema::builtin("apps/v1", "Deployment").map_or(Sort::Unknown, Sort::Schema)
}
