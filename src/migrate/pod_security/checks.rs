//! The CEL of each check of the Pod Security Standards.

use super::waivers::{Holder, Waivers};
use super::{CONTAINER_LISTS, Pod, items, optional, read};
use crate::cel::{Brackets, Expr, Form, Item};
use crate::migrate::{Converted, Refusal};
use crate::pss::{
    ALLOWED_VOLUMES, APP_ARMOR_PREFIX, DEFAULT_CAPABILITIES, FORBIDDEN_VOLUMES, HANDLERS, SAFE_SYSCTLS, SE_LINUX_TYPES,
    UNKNOWN_VOLUME,
};

const CONTEXT: &str = "securityContext";

/// Whether a holder meets a check.
type Test<'a> = &'a dyn Fn(&Holder) -> Expr;

pub(super) struct Translator<'a> {
    pub(super) pod: &'a Pod<'a>,
    pub(super) minor: u32,
    pub(super) waivers: Waivers<'a>,
}

impl Translator<'_> {
    /// What the check is about, and whether the Pod meets it.
    pub(super) fn check(&self, id: &str) -> Converted<(&'static str, Expr)> {
        let spec = &self.spec();
        Ok(match id {
            "allowPrivilegeEscalation" => {
                ("allowPrivilegeEscalation", self.on_linux(self.containers(&|own| self.cannot_escalate(own))))
            }
            "appArmorProfile" => {
                let fields = self.holders(&|own| self.is_confined(own, "appArmorProfile"));
                ("each profile", Expr::all(&[fields, self.app_armor_annotations()?]))
            }
            "capabilities_baseline" => {
                ("a container", self.containers(&|own| self.adds_only(own, DEFAULT_CAPABILITIES)))
            }
            "capabilities_restricted" => {
                let test = |own: &Holder| Expr::all(&[self.drops_all(own), self.adds_only(own, &["NET_BIND_SERVICE"])]);
                ("each container", self.on_linux(self.containers(&test)))
            }
            "hostNamespaces" => {
                let flags = ["hostNetwork", "hostPID", "hostIPC"].map(|key| self.is_off(spec, &[key]));
                ("hostNetwork, hostPID and hostIPC", Expr::all(&flags))
            }
            "hostPathVolumes" => ("the hostPath of a volume", self.has_no_host_path()),
            "hostPorts" => ("hostPort", self.containers(&|own| self.has_no_host_port(own))),
            "hostProbesAndHostLifecycle" => ("the host of a probe or a hook", self.containers(&names_no_host)),
            "privileged" => ("privileged", self.containers(&|own| self.is_off(own, &[CONTEXT, "privileged"]))),
            "procMount" => {
                ("procMount", self.containers(&|own| self.is_one_of(own, &[CONTEXT, "procMount"], &["Default"])))
            }
            "restrictedVolumes" => ("each volume", self.has_allowed_volumes()),
            "runAsNonRoot" => ("runAsNonRoot", self.runs_as_non_root()?),
            "runAsUser" => ("runAsUser", self.holders(&|own| self.is_not_root(own))),
            "seLinuxOptions" => ("seLinuxOptions", self.holders(&|own| self.has_plain_se_linux(own))),
            "seccompProfile_baseline" => {
                ("a profile that is set", self.holders(&|own| self.is_confined(own, "seccompProfile")))
            }
            "seccompProfile_restricted" => {
                ("the profile of the Pod or of each container", self.on_linux(self.sets_seccomp()?))
            }
            "sysctls" => ("each sysctl", self.has_safe_sysctls()),
            "windowsHostProcess" => {
                ("hostProcess", self.holders(&|own| self.is_off(own, &[CONTEXT, "windowsOptions", "hostProcess"])))
            }
            _ => return Err(Refusal::new(format!("the check `{id}` has no translation"))),
        })
    }

    fn spec(&self) -> Holder {
        Holder { expr: self.pod.spec.clone(), list: None }
    }

    /// The lists are gone through one by one only if an exclusion tells them apart.
    fn containers(&self, test: Test<'_>) -> Expr {
        let (local, tests) = (Expr::name("container"), CONTAINER_LISTS.map(|list| test(&container(list))));
        match &tests {
            [first, ..] if tests.iter().any(|own| own != first) => {
                let lists =
                    CONTAINER_LISTS.iter().zip(&tests).map(|(key, own)| self.pod.list(key).each("all", &local, own));
                Expr::all(&lists.collect::<Vec<_>>())
            }
            [first, ..] => self.pod.containers().each("all", &local, first),
        }
    }

    fn holders(&self, test: Test<'_>) -> Expr {
        Expr::all(&[test(&self.spec()), self.containers(test)])
    }

    /// As `containers`, for a `field` that they must set unless `needs_it` is false.
    fn required(&self, field: &str, needs_it: &Expr, test: Test<'_>) -> Converted<Expr> {
        let (own, local, all) = (test(&container("containers")), Expr::name("container"), self.containers(test));
        let spared = if own.as_bool() == Some(true) { 0 } else { self.waivers.spare_containers(field)? };
        if spared == 0 {
            return Ok(all);
        }
        let offenders = self.pod.list("containers").each("filter", &local, &own.not()).method("size", &[]);
        let limit = needs_it.choose(&i64::try_from(spared).unwrap_or(i64::MAX).into(), &0.into());
        let others = self.containers(&|own| if own.list == Some("containers") { true.into() } else { test(own) });
        Ok(Expr::all(&[offenders.infix("<=", &limit), others]))
    }

    fn on_linux(&self, holds: Expr) -> Expr {
        let is_windows = read(&self.pod.spec, &["os", "name"], "".into()).infix("==", &Expr::text("windows"));
        if self.minor >= 25 { Expr::any(&[is_windows, holds]) } else { holds }
    }

    /// `holds`, unless an exclusion forgives that the field has `value`.
    fn unless_forgiven(&self, holds: Expr, holder: &Holder, field: &str, value: &Expr) -> Expr {
        // Upstream quirk: an empty value needs no listing.
        let is_empty = if is_never_empty(value) { false.into() } else { value.infix("==", &Expr::text("")) };
        let forgiven =
            self.waivers.forgive(holder, field, &|is_listed| Expr::any(&[is_listed(value), is_empty.clone()]));
        Expr::any(&[holds, forgiven])
    }

    fn is_off(&self, holder: &Holder, keys: &[&str]) -> Expr {
        self.unless_forgiven(read(&holder.expr, keys, false.into()).not(), holder, &keys.join("."), &Expr::text("true"))
    }

    /// The first of `allowed` stands for a field that is unset.
    fn is_one_of(&self, holder: &Holder, keys: &[&str], allowed: &[&str]) -> Expr {
        let value = read(&holder.expr, keys, allowed.first().copied().unwrap_or_default().into());
        self.unless_forgiven(is_among(&value, allowed), holder, &keys.join("."), &value)
    }

    fn is_confined(&self, holder: &Holder, profile: &str) -> Expr {
        let field = format!("{CONTEXT}.{profile}.type");
        self.unless_forgiven(confines(holder, profile), holder, &field, &profile_type(holder, profile))
    }

    fn cannot_escalate(&self, holder: &Holder) -> Expr {
        let keys = [CONTEXT, "allowPrivilegeEscalation"];
        let (is_set, has_context) = (is_set(&holder.expr, &keys), is_set(&holder.expr, &[CONTEXT]));
        let forgiven = self.waivers.forgive(holder, &keys.join("."), &|is_listed| {
            is_set.choose(
                &is_listed(&Expr::text("true")),
                &Expr::any(&[has_context.not(), is_listed(&Expr::text("nil"))]),
            )
        });
        Expr::any(&[read(&holder.expr, &keys, true.into()).not(), forgiven])
    }

    fn app_armor_annotations(&self) -> Converted<Expr> {
        let (annotations, key) = (self.pod.annotations(), Expr::name("key"));
        let profile: Expr = Form::Index(annotations.clone(), key.clone(), false).into();
        let holds = Expr::any(&[
            key.method("startsWith", &[Expr::text(APP_ARMOR_PREFIX)]).not(),
            is_among(&profile, &["", "runtime/default"]),
            profile.method("startsWith", &[Expr::text("localhost/")]),
            self.waivers.forgive_annotation(&key, &profile)?,
        ]);
        Ok(annotations.each("all", &key, &holds))
    }

    fn adds_only(&self, holder: &Holder, allowed: &[&str]) -> Expr {
        let (keys, name) = ([CONTEXT, "capabilities", "add"], Expr::name("capability"));
        let all = |or: Expr| items(&holder.expr, &keys).each("all", &name, &Expr::any(&[is_among(&name, allowed), or]));
        Expr::any(&[
            all(false.into()),
            self.waivers.forgive(holder, &keys.join("."), &|is_listed| all(is_listed(&name))),
        ])
    }

    fn drops_all(&self, holder: &Holder) -> Expr {
        let (keys, name) = ([CONTEXT, "capabilities", "drop"], Expr::name("capability"));
        let dropped = items(&holder.expr, &keys);
        let forgiven =
            self.waivers.forgive(holder, &keys.join("."), &|is_listed| dropped.each("all", &name, &is_listed(&name)));
        Expr::any(&[Expr::text("ALL").infix("in", &dropped), forgiven])
    }

    fn has_no_host_path(&self) -> Expr {
        let volume = Expr::name("volume");
        let (is_other, path) = (is_set(&volume, &["hostPath"]).not(), read(&volume, &["hostPath", "path"], "".into()));
        let holds = self.unless_forgiven(is_other, &self.spec(), "volumes[*].hostPath", &path);
        items(&self.pod.spec, &["volumes"]).each("all", &volume, &holds)
    }

    fn has_no_host_port(&self, holder: &Holder) -> Expr {
        let port = Expr::name("port");
        let is_unset = read(&port, &["hostPort"], 0_i64.into()).infix("==", &0.into());
        let number = Expr::call("string", &[port.field("hostPort")]);
        let holds = self.unless_forgiven(is_unset, holder, "ports[*].hostPort", &number);
        items(&holder.expr, &["ports"]).each("all", &port, &holds)
    }

    fn has_allowed_volumes(&self) -> Expr {
        let volume = Expr::name("volume");
        let forgiven = |kind: &str| self.waivers.forgive(&self.spec(), &format!("volumes[*].{kind}"), &|_| true.into());
        let mut allowed = ALLOWED_VOLUMES.to_vec();
        allowed.extend(FORBIDDEN_VOLUMES.iter().filter(|kind| forgiven(kind).as_bool() == Some(true)));
        let has = |kinds: &[&str]| Expr::any(&kinds.iter().map(|kind| is_set(&volume, &[kind])).collect::<Vec<_>>());
        if allowed.len() == ALLOWED_VOLUMES.len() + FORBIDDEN_VOLUMES.len()
            && forgiven(UNKNOWN_VOLUME).as_bool() == Some(true)
        {
            return true.into();
        }
        let is_unknown = Expr::all(&[forgiven(UNKNOWN_VOLUME), has(FORBIDDEN_VOLUMES).not()]);
        items(&self.pod.spec, &["volumes"]).each("all", &volume, &Expr::any(&[has(&allowed), is_unknown]))
    }

    fn runs_as_non_root(&self) -> Converted<Expr> {
        let (keys, spec, off) = ([CONTEXT, "runAsNonRoot"], self.spec(), Expr::text("false"));
        let (field, inherited) = (keys.join("."), read(&spec.expr, &keys, false.into()));
        let test = |own: &Holder| {
            let is_unset = is_set(&own.expr, &keys).not();
            let forgiven =
                self.waivers.forgive(own, &field, &|is_listed| Expr::any(&[is_unset.clone(), is_listed(&off)]));
            Expr::any(&[optional(&own.expr, &keys).method("orValue", std::slice::from_ref(&inherited)), forgiven])
        };
        let of_pod =
            self.unless_forgiven(read(&spec.expr, &keys, true.into()).infix("!=", &false.into()), &spec, &field, &off);
        Ok(Expr::all(&[of_pod, self.required(&field, &inherited.not(), &test)?]))
    }

    fn is_not_root(&self, holder: &Holder) -> Expr {
        let keys = [CONTEXT, "runAsUser"];
        let holds = read(&holder.expr, &keys, 1_i64.into()).infix("!=", &0.into());
        self.unless_forgiven(holds, holder, &keys.join("."), &Expr::text("0"))
    }

    fn has_plain_se_linux(&self, holder: &Holder) -> Expr {
        let types = [vec![""], self.known(SE_LINUX_TYPES)].concat();
        let options: [(&str, &[&str]); 3] = [("type", &types), ("user", &[""]), ("role", &[""])];
        Expr::all(&options.map(|(key, allowed)| self.is_one_of(holder, &[CONTEXT, "seLinuxOptions", key], allowed)))
    }

    /// A profile that confines nothing is left to the baseline check.
    fn sets_seccomp(&self) -> Converted<Expr> {
        let (keys, field) = ([CONTEXT, "seccompProfile"], "securityContext.seccompProfile.type");
        let test =
            |own: &Holder| Expr::any(&[is_set(&own.expr, &keys), self.waivers.forgive(own, field, &|_| true.into())]);
        // Upstream quirk: a bad profile hides the missing ones, even once an exclusion forgives it.
        let has_bad = Expr::all(&[
            self.waivers.name_images().into(),
            self.containers(&|own| confines(own, "seccompProfile")).not(),
        ]);
        Ok(Expr::any(&[is_set(&self.pod.spec, &keys), self.required(field, &true.into(), &test)?, has_bad]))
    }

    fn has_safe_sysctls(&self) -> Expr {
        let sysctl = Expr::name("sysctl");
        let name = read(&sysctl, &["name"], "".into());
        let is_safe = is_among(&name, &self.known(SAFE_SYSCTLS));
        let holds = self.unless_forgiven(is_safe, &self.spec(), "securityContext.sysctls[*].name", &name);
        items(&self.pod.spec, &[CONTEXT, "sysctls"]).each("all", &sysctl, &holds)
    }

    /// The names that this version allows.
    fn known(&self, names: &[(&'static str, u32)]) -> Vec<&'static str> {
        names.iter().filter(|(_, since)| self.minor >= *since).map(|(name, _)| *name).collect()
    }
}

fn container(list: &'static str) -> Holder {
    Holder { expr: Expr::name("container"), list: Some(list) }
}

fn names_no_host(holder: &Holder) -> Expr {
    let (handler, is_empty) = (Expr::name("handler"), |host: Expr| host.infix("==", &Expr::text("")));
    let item = |keys| Item { key: None, value: optional(&holder.expr, keys), is_optional: true };
    let handlers: Expr = Form::Collection(Brackets::List, HANDLERS.map(item).into()).into();
    let hosts = ["httpGet", "tcpSocket"].map(|action| is_empty(read(&handler, &[action, "host"], "".into())));
    handlers.each("all", &handler, &Expr::all(&hosts))
}

fn profile_type(holder: &Holder, profile: &str) -> Expr {
    read(&holder.expr, &[CONTEXT, profile, "type"], "".into())
}

fn confines(holder: &Holder, profile: &str) -> Expr {
    let is_confined = is_among(&profile_type(holder, profile), &["RuntimeDefault", "Localhost"]);
    Expr::any(&[is_set(&holder.expr, &[CONTEXT, profile]).not(), is_confined])
}

fn is_set(owner: &Expr, keys: &[&str]) -> Expr {
    match keys {
        [key] => Expr::call("has", &[owner.field(key)]),
        _ => optional(owner, keys).method("hasValue", &[]),
    }
}

fn is_among(value: &Expr, names: &[&str]) -> Expr {
    match names {
        [only] => value.infix("==", &Expr::text(only)),
        _ => value.infix("in", &Expr::list(&names.iter().map(|name| Expr::text(name)).collect::<Vec<_>>())),
    }
}

fn is_never_empty(value: &Expr) -> bool {
    matches!(value.form(), Form::Literal(_) | Form::Call(None, "string", _))
}
