"""Seeded policies of the CEL kinds, with their bindings and exceptions.

The reference compiles most of them anew for each resource, so batches are small.
"""

from random import Random

from cel_parts import (
    OBJECT_ALONE,
    TERMS,
    WITHOUT_REQUEST,
    WORKLOADS,
    any_constraints,
    autogen,
    built_in,
    cel_policy,
    fill,
    for_pods,
    label_selector,
    named_tests,
    sometimes,
    surroundings,
    with_variables,
)
from compare import Batch
from documents import Json
from expressions import Grammar, grammar
from selection import some

MUTATIONS = grammar(
    configuration="""Object{spec: Object.spec{<pod_field>}}; Object{spec: Object.spec{<pod_field>}};
    Object{spec: Object.spec{<list_field>}};
    Object{spec: Object.spec{<list_field>}}; Object{metadata: Object.metadata{<marks>: {<key>: <text>}}};
    <fact> ? Object{spec: Object.spec{<pod_field>}} : Object{}""",
    marks="labels; annotations",
    pod_field="""hostname: <text>; hostPID: <fact>; priority: size(object.spec.containers);
    securityContext: Object.spec.securityContext{runAsUser: 1000, runAsNonRoot: <fact>};
    ?subdomain: object.metadata.?labels[?<key>]""",
    list_field="""containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, <container_field>});
    containers: object.spec.containers.filter(c, c.name != <word>).map(c, Object.spec.containers{name: c.name, <container_field>});
    containers: [Object.spec.containers{name: <name>, <container_field>}];
    containers: [Object.spec.containers{name: 'ab', image: 'x'}, Object.spec.containers{name: 'new', image: 'y'},
    Object.spec.containers{name: 'a', <container_field>}];
    initContainers: [Object.spec.initContainers{name: <name>, image: <text>}]; nodeSelector: {<name>: <text>};
    tolerations: [Object.spec.tolerations{key: <word>}];
    volumes: [Object.spec.volumes{name: <name>, emptyDir: Object.spec.volumes.emptyDir{medium: 'Memory'}}]""",
    container_field="""image: <text>; args: [<text>]; env: [Object.spec.containers.env{name: <name>, value: <text>}];
    env: [Object.spec.containers.env{name: 'c', value: 'c'}, Object.spec.containers.env{name: 'a', value: <text>}];
    securityContext: Object.spec.containers.securityContext{privileged: <fact>};
    resources: Object.spec.containers.resources{limits: {'cpu': '100m'}};
    ports: [Object.spec.containers.ports{containerPort: 80, name: <name>}]""",
    name="'a'; 'b'; 'new'",
    patch="""[<operation>]; [<operation>]; [<operation>, <operation>]; <fact> ? [<operation>] : [];
    [JSONPatch{op: 'test', path: <pointer>, value: <word>}, <operation>];
    object.spec.containers.transformList(i, c, JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/workingDir', value: c.name})""",
    operation="""JSONPatch{op: 'add', path: <pointer>, value: <text>}; JSONPatch{op: 'add', path: <pointer>, value: <text>};
    JSONPatch{op: 'replace', path: <pointer>, value: <text>}; JSONPatch{op: 'remove', path: <pointer>};
    JSONPatch{op: 'copy', from: <pointer>, path: <pointer>}; JSONPatch{op: 'move', from: <pointer>, path: <pointer>};
    JSONPatch{op: 'add', path: '/metadata/<marks>', value: {<key>: <text>}};
    JSONPatch{op: 'add', path: '/spec/hostPID', value: <fact>};
    JSONPatch{op: 'add', path: '/spec/containers/<index>/args', value: [<text>]};
    JSONPatch{op: 'add', path: '/spec/imagePullSecrets', value: [{'name': <name>}]};
    JSONPatch{op: 'add', path: '/spec/containers/0/args/<index>', value: <text>};
    JSONPatch{op: 'add', path: '/spec/securityContext', value: Object.spec.securityContext{runAsUser: 1}}""",
    pointer="""'/spec/hostname'; '/spec/nodeSelector/a'; '/spec/nodeSelector/b'; '/spec/containers/0/image';
    '/spec/containers/<index>/image';
    '/metadata/<marks>/' + jsonpatch.escapeKey(<key>)""",
    index="0; 0; 1; 2; -; -1",
)
GENERATIONS = grammar(
    call="""generator.Apply(<destination>, [<target>]); <fact> ? generator.Apply(<destination>, [<target>]) : true;
    generator.Apply(<destination>, [<target>]); generator.Apply(<target_name>, [<source>])""",
    source="""resource.Get('v1', 'configmaps', 'shared', <name>);
    resource.Get('v1', 'configmaps', 'shared', string(object.spec.hostname));
    resource.List('v1', 'configmaps', 'shared')""",
    destination="'other'; string(object.metadata.namespace)",
    target="""{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn(<metadata>), 'data': dyn({<name>: <text>})};
    {'apiVersion': dyn('example.com/v1'), 'kind': dyn('Gadget'), 'metadata': dyn(<metadata>), 'spec': dyn(<anything>)}""",
    metadata="""{'name': <target_name>}; {'name': <target_name>, 'namespace': 'elsewhere'};
    {'name': dyn(<target_name>), 'labels': dyn({<key>: <text>})};
    {'name': dyn(<target_name>), 'annotations': dyn(object.metadata.labels)}""",
    anything="""object.spec; object.spec.containers.map(c, {'name': c.name}); {'a': <fact>};
    {'a': size(object.spec.containers)}; {'a': 1.5};
    {'a': [<text>]}; {'a': []}; {'a': {}}; {'a': object.spec.containers.map(c, c.image)}; {?'a': object.metadata.?labels}""",
    name="'a'; 'b'",
)
IDENTITIES = grammar(
    fact="""object.metadata.name == 'r<digit>'; object.metadata.name in ['r<digit>', 'r<digit>', 'r<digit>'];
    object.metadata.namespace == 'dev';
    object.metadata.namespace.startsWith('prod'); object.kind == 'Pod'; <key> in object.metadata.?labels.orValue({})""",
    digit="0; 1; 2; 3; 4; 5; 6; 7",
)
ALLOWANCES = grammar(
    test="object.spec.hostname in exceptions.allowedValues; object.spec.containers.exists(c, c.image in exceptions.allowedImages)"
)


def validating(rng: Random, terms: Grammar, condition_terms: Grammar) -> Json:
    variables, terms = with_variables(rng, terms)
    validations = [
        {"expression": fill(rng, terms, "test")}
        | sometimes(rng, 0.5, message=rng.choice(["no", "object.spec is wrong", " padded "]))
        | sometimes(rng, 0.5, messageExpression=rng.choice(["", "'found ' + ", "'two\\nlines' + "]) + fill(rng, terms, "text"))
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    # This cannot fail, since 1.17 evaluates it only after a denial.
    audit = [{"key": "seen", "valueExpression": fill(rng, terms, "label")}]
    rest = sometimes(rng, 0.3, matchConditions=named_tests(rng, condition_terms), auditAnnotations=audit)
    return {"variables": variables, "validations": validations, **rest}


def mutating(rng: Random, terms: Grammar, condition_terms: Grammar) -> Json:
    steps = [
        {"patchType": "JSONPatch", "jsonPatch": {"expression": fill(rng, terms, "patch")}}
        if rng.random() < 0.4
        else {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": fill(rng, terms, "configuration")}}
        for _ in range(rng.choice([1, 1, 2]))
    ]
    return {"mutations": steps, **sometimes(rng, 0.3, matchConditions=named_tests(rng, condition_terms))}


def generating(rng: Random, name: str, terms: Grammar) -> Json:
    variables, known = with_variables(rng, terms | GENERATIONS)
    entries = [
        {"expression": fill(rng, known | {"target_name": [f"'{name}-' + string(object.metadata.name) + '-{index}'"]}, "call")}
        for index in range(rng.choice([1, 1, 2]))
    ]
    upkeep = {"synchronize": {"enabled": rng.random() < 0.5}}
    return {
        "variables": variables,
        "generate": entries,
        **sometimes(rng, 0.3, matchConditions=named_tests(rng, terms), evaluation=upkeep),
    }


def deleting(rng: Random) -> Json:
    # No request is made, so there is none to read. 1.17 refuses a condition that reads a variable.
    return {"schedule": "0 * * * *", **sometimes(rng, 0.9, conditions=named_tests(rng, WITHOUT_REQUEST))}


def failure_policy(rng: Random) -> Json:
    return sometimes(rng, 0.4, failurePolicy=rng.choice(["Ignore", "Ignore", "Fail"]))


def constraints(rng: Random) -> Batch:
    policies = []
    for index in range(16):
        selection = any_constraints(rng)
        body = {"matchConstraints": selection, "validations": [{"expression": "has(object.metadata.annotations)"}]}
        # In 1.17 a namespaceSelector turns autogen off.
        copies = {"autogen": {"podControllers": {"controllers": []}}} if "namespaceSelector" in selection else autogen(rng)
        policies.append(cel_policy("ValidatingPolicy", f"p{index}", body | copies))
    return Batch(policies, *surroundings(rng, WORKLOADS + ["ConfigMap", "Namespace"] * 2, 10), is_accepted=True)


def validating_policy(rng: Random) -> Batch:
    bodies = [for_pods(rng) | autogen(rng) | failure_policy(rng) | validating(rng, TERMS, TERMS) for _ in range(12)]
    policies = [cel_policy("ValidatingPolicy", f"p{index}", body) for index, body in enumerate(bodies)]
    return Batch(policies, *surroundings(rng, WORKLOADS, 8), is_accepted=True)


def mutating_policy(rng: Random) -> Batch:
    policies = []
    for index in range(8):
        # In 1.17 a variable cannot read the request, the request has no user, and autogen moves paths of `namespaceObject`.
        variables, terms = with_variables(rng, OBJECT_ALONE)
        body = {"variables": variables, **mutating(rng, terms | MUTATIONS, OBJECT_ALONE)}
        policies.append(cel_policy("MutatingPolicy", f"p{index}", for_pods(rng, is_selective=False) | autogen(rng) | body))
    return Batch(policies, *surroundings(rng, WORKLOADS + ["Pod"] * 16, 8), is_accepted=True)


def generating_policy(rng: Random) -> Batch:
    policies = [
        cel_policy("GeneratingPolicy", f"p{index}", for_pods(rng) | generating(rng, f"p{index}", TERMS)) for index in range(16)
    ]
    return Batch(policies, *surroundings(rng, ["Pod"] * 9 + ["Deployment"], 8), is_accepted=True)


def deleting_policy(rng: Random) -> Batch:
    bodies = [rng.choice([for_pods(rng), {"matchConstraints": any_constraints(rng)}]) | deleting(rng) for _ in range(30)]
    policies = [cel_policy("DeletingPolicy", f"p{index}", body) for index, body in enumerate(bodies)]
    resources, files = surroundings(rng, ["Pod"] * 6 + ["Deployment", "ConfigMap"], 20)
    # We alone would judge the objects of the cluster too.
    del files["--context-file"]
    return Batch(policies, resources, files, is_accepted=True)


def admission(rng: Random, kind: str, count: int) -> Batch:
    """The reference heeds only the last binding that matches, and not the policy's constraints.

    So bindings are disjoint, and every resource is a Pod.
    """
    parameters = [
        built_in(rng, "ConfigMap", f"limits{index}") | {"data": {"a": word}} for index, word in enumerate(["a", "b", "ab"])
    ]
    policies, bindings = [], []
    for index in range(count):
        is_bound = rng.random() < 0.7
        has_parameters = is_bound and rng.random() < 0.5
        terms = TERMS | {"text": TERMS["text"] + ["string(params.data.a)"] * 6 * has_parameters}
        body = for_pods(rng, is_selective=not is_bound)
        if kind == "ValidatingAdmissionPolicy":
            body |= validating(rng, terms, terms)
        else:
            # The reference has no schema here, so it replaces every list. It knows no variables, and no parameters in a condition.
            # Its selectors would see a label that another policy has just set.
            plain = grammar(list_field="<pod_field>", marks="annotations")
            body |= mutating(rng, terms | MUTATIONS | plain, TERMS) | {"reinvocationPolicy": "Never"}
        body |= failure_policy(rng) | ({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}} if has_parameters else {})
        if "mutations" in body and body.get("failurePolicy") == "Ignore":
            # The API server goes on to the next mutation after an error, and the reference drops them all.
            del body["mutations"][1:]
        policies.append(cel_policy(kind, f"p{index}", body))
        for operator in some(rng, ["In", "NotIn"]) * is_bound:
            spaces = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": operator, "values": ["dev"]}]}
            selection = rng.choice([{}, {}, any_constraints(rng), {"objectSelector": label_selector(rng)}])
            binding = {"policyName": f"p{index}", "matchResources": selection | {"namespaceSelector": spaces}}
            if "validations" in body:
                binding["validationActions"] = rng.choice([["Deny"], ["Warn"], ["Audit"], ["Deny", "Audit"]])
            if has_parameters:
                found = rng.choice(parameters)["metadata"]
                binding["paramRef"] = {"name": found["name"], "namespace": found["namespace"], "parameterNotFoundAction": "Deny"}
            bindings.append(cel_policy(f"{kind}Binding", f"p{index}-{operator.lower()}", binding))
    resources, files = surroundings(rng, ["Pod"], 10)
    return Batch(policies, resources, files | {"": bindings, "--parameter-resource": parameters}, is_accepted=True)


def validating_admission(rng: Random) -> Batch:
    return admission(rng, "ValidatingAdmissionPolicy", 24)


def mutating_admission(rng: Random) -> Batch:
    return admission(rng, "MutatingAdmissionPolicy", 10)


def exempted(rng: Random, kind: str, name: str) -> Json:
    """The body of a policy that reads what its exceptions allow, if its kind can."""
    if kind == "ValidatingPolicy":
        return {"validations": [{"expression": fill(rng, ALLOWANCES, "test")}], **failure_policy(rng)}
    if kind == "GeneratingPolicy":
        return generating(rng, name, TERMS | {"fact": ALLOWANCES["test"], "test": TERMS["fact"]})
    if kind == "MutatingPolicy":
        marked = "Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: '" + name + "', image: 'a'}]}}"
        return {"mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": marked}}]}
    return {"schedule": "0 * * * *"}


def cel_waiver(rng: Random, name: str, references: list[Json], is_partial: bool, can_fail: bool) -> Json:
    tests = TERMS | IDENTITIES | {"fact": IDENTITIES["fact"] + ["object.metadata.labels[<key>] != <word>"] * 3 * can_fail}
    terms = {"policyRefs": references, **sometimes(rng, 0.9, matchConditions=named_tests(rng, tests))}
    terms |= sometimes(rng, 0.5, reportResult=rng.choice(["pass", "skip"]))
    if is_partial:
        terms |= dict(some(rng, [("images", some(rng, ["a", "b", "app:1"])), ("allowedValues", some(rng, ["a", "b", "ab"]))]))
    waiver = cel_policy("PolicyException", name, terms)
    priority = {"polex.kyverno.io/priority": rng.choice(["0", "1", "2", "10", "high"])}
    # The reference takes exceptions in the order given, so that is the order of their names.
    waiver["metadata"] |= {"namespace": "dev", **sometimes(rng, 0.5, labels=priority)}
    return waiver


def cel_exception(rng: Random) -> Batch:
    policies, exceptions = [], []
    for index in range(12):
        name, kind = f"p{index}", rng.choice(["ValidatingPolicy"] * 3 + ["MutatingPolicy", "DeletingPolicy"])
        policies.append(cel_policy(kind, name, for_pods(rng, is_selective=kind != "MutatingPolicy") | exempted(rng, kind, name)))
        # 1.17 lets allowances or an error outweigh a whole exception, and gives a MutatingPolicy no allowances.
        is_partial, count = kind != "MutatingPolicy" and rng.random() < 0.4, rng.randint(1, 3)
        for copy in range(count):
            reference = {"name": name, "kind": kind if rng.random() < 0.9 else "ImageValidatingPolicy"}
            can_fail = is_partial or copy == 0 or kind == "DeletingPolicy"
            waiver = cel_waiver(rng, f"e{index}-{copy}", [reference], is_partial, can_fail)
            if kind == "MutatingPolicy":
                # For this kind 1.17 takes any one condition as enough, and no condition as never.
                waiver["spec"]["matchConditions"] = waiver["spec"].get("matchConditions", [{"name": "c", "expression": "true"}])[
                    :1
                ]
            exceptions.append(waiver)
    resources, files = surroundings(rng, WORKLOADS + ["Pod"] * 8, 8)
    return Batch(policies, resources, files | {"-e": exceptions}, is_accepted=True)


def generating_exception(rng: Random) -> Batch:
    """The reference hands each exception to every GeneratingPolicy, so each names them all."""
    kind, names, is_partial = "GeneratingPolicy", [f"p{index}" for index in range(5)], rng.random() < 0.5
    policies = [cel_policy(kind, name, for_pods(rng) | exempted(rng, kind, name)) for name in names]
    references = [{"name": name, "kind": kind} for name in names]
    exceptions = [cel_waiver(rng, f"e{index}", references, is_partial, can_fail=index == 0) for index in range(2)]
    resources, files = surroundings(rng, ["Pod"], 8)
    return Batch(policies, resources, files | {"-e": exceptions}, is_accepted=True)


FAMILIES = (
    constraints,
    validating_policy,
    mutating_policy,
    generating_policy,
    deleting_policy,
    validating_admission,
    mutating_admission,
    cel_exception,
    generating_exception,
)
