"""Seeded bodies of classic rules, by family."""

from collections.abc import Callable
from random import Random

from documents import NUMBERS, NUMERALS, SCALARS, Json, anything, at, paths, pod, spec
from expressions import CEL, JMESPATH, expression

OPERATORS = """Equals NotEquals AnyIn AllIn AnyNotIn AllNotIn GreaterThan GreaterThanOrEquals LessThan LessThanOrEquals
DurationGreaterThan DurationLessThanOrEquals"""
SPEC = "request.object.spec"


def policy(name: str, rules: list[Json], autogen: bool = False) -> Json:
    annotations = {} if autogen else {"pod-policies.kyverno.io/autogen-controllers": "none"}
    metadata = {"name": name, "annotations": annotations}
    body = {"background": False, "rules": rules}
    return {"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": metadata, "spec": body}


def scalar_pattern(rng: Random, value: Json) -> Json:
    # The reference sees the number 0 as a float, which is no duration, so only strings meet durations.
    bound, other = rng.choices((NUMERALS if isinstance(value, str) else NUMERALS[:10]) + NUMBERS, k=2)
    comparison = f"{rng.choice(['>', '<', '>=', '<=', '!', '> '])}{bound}"
    wildcard = rng.choice(["*", "?*", "a*", "*:*", "!*b", "!a", "a | b", "!a & !b", None])
    span = f"{bound}{rng.choice(['-', '!-'])}{other}"
    either = f"{comparison} {rng.choice('|&')} {other}"
    return rng.choice([value, value, value, wildcard, wildcard, comparison, span, either, rng.choice(SCALARS)])


def outline(rng: Random, value: Json, anchors: str, leaf: Callable[[Random, Json], Json]) -> Json:
    """A few branches of `value`, with anchors on some keys. In `anchors`, `(` is the conditional one."""
    if isinstance(value, list):
        return [outline(rng, item, anchors, leaf) for item in value[: rng.choice([1, 1, 1, 2])]]
    if not isinstance(value, dict):
        return leaf(rng, value)
    result = {}
    for key in rng.sample(list(value), min(len(value), rng.choice([1, 2, 2, 3]))):
        child = outline(rng, value[key], anchors, leaf)
        anchor = rng.choice(anchors) if rng.random() < 0.4 else ""
        if anchor == "^" and not isinstance(child, list):
            anchor = "="
        if key == "name" and "+" in anchors and anchor == "+":
            anchor = ""
        result[f"{anchor.strip('(')}({key})" if anchor else key] = child
    return result


def pattern(rng: Random) -> Json:
    patterns = [{"spec": outline(rng, spec(rng), "((==X^<", scalar_pattern)} for _ in range(2)]
    check = {"pattern": patterns[0]} if rng.random() < 0.8 else {"anyPattern": patterns}
    return {"validate": {"message": "no", **check}}


def condition(rng: Random, fields: list[str]) -> Json:
    def variable() -> str:
        return "{{ " + rng.choice(fields) + rng.choice(["", "", " || ''"]) + " }}"

    value = rng.choice([anything(rng), anything(rng), rng.sample(SCALARS, 3), variable(), "1-3"])
    key: Json = variable()
    operator = rng.choice(OPERATORS.split())
    if operator == "NotEquals":
        # 1.17 is false for a quantity and a string that is none, so the value is a quantity or no string.
        value = rng.choice([*NUMERALS[:10], *NUMBERS, "", True, None, [], ["a"], {"b": "a"}])
    elif rng.random() < 0.15:
        key, value = value, key
    return {"key": key, "operator": operator, "value": value}


def conditions(rng: Random, fields: list[str]) -> Json:
    blocks = rng.choice([["any"], ["all"], ["all"], ["any", "all"]])
    return {block: [condition(rng, fields) for _ in range(rng.choice([1, 1, 1, 2]))] for block in blocks}


def deny(rng: Random) -> Json:
    fields = [f"{SPEC}.{name}" for name in ("text", "size", "count", "flag", "tags", "nums", "conf.a", "conf.sub")]
    rule = {"validate": {"message": "no", "deny": {"conditions": conditions(rng, fields)}}}
    return rule | ({"preconditions": conditions(rng, fields)} if rng.random() < 0.15 else {})


def foreach(rng: Random) -> Json:
    fields = ["element.name", "element.port", "element.opts.on", "elementIndex"]
    loop: Json = {"list": f"{SPEC}.containers"}
    if rng.random() < 0.5:
        loop["pattern"] = outline(rng, spec(rng)["containers"][0], "(=X<", scalar_pattern)
    else:
        if rng.random() < 0.5:
            loop["list"], fields = f"{SPEC}.{rng.choice(['tags', 'nums', 'text', 'conf'])}", ["element"]
        loop["deny"] = {"conditions": conditions(rng, fields)}
    if rng.random() < 0.3:
        loop["preconditions"] = conditions(rng, fields)
    return {"validate": {"message": "no", "foreach": [loop]}}


def jmespath(rng: Random) -> Json:
    """Fails with the value of an expression as its message."""
    query = f"[{expression(rng, JMESPATH, rng.choice([1, 1, 2, 3]))}]"
    always = {"all": [{"key": "{{ length(found) }}", "operator": "Equals", "value": 1}]}
    return {
        "context": [{"name": "found", "variable": {"jmesPath": query}}],
        "validate": {"message": "is {{ found }}", "deny": {"conditions": always}},
    }


def cel(rng: Random) -> Json:
    """Fails with the value of an expression as its message."""
    value = expression(rng, CEL, rng.choice([1, 1, 2]))
    check = {"expression": f"[{value}].size() == 0", "messageExpression": f"'is %s'.format([[{value}]])"}
    return {"validate": {"cel": {"expressions": [check]}}}


def single_items(patch: Json) -> Json:
    """Cuts the lists of an anchored patch to one map, since two anchored items can crash the reference."""
    if "(" in str(patch):
        for path in reversed([path for path in paths(patch) if path[-1] == 1 and isinstance(at(patch, path), dict)]):
            del at(patch, path[:-1])[1]
    return patch


def merge(rng: Random) -> Json:
    def leaf(rng: Random, value: Json) -> Json:
        return rng.choice([value] * 6 + ["?*", "*", None, anything(rng), "{{ " + SPEC + ".count }}"])

    return {"mutate": {"patchStrategicMerge": {"spec": single_items(outline(rng, spec(rng), "((++<", leaf))}}}


def pod_merge(rng: Random) -> Json:
    def leaf(rng: Random, value: Json) -> Json:
        return rng.choice([value, value, "?*"]) if isinstance(value, str) else value

    body = pod(rng, "")["spec"]
    if rng.random() < 0.3:
        item = single_items(outline(rng, body["containers"][0], "(++", leaf))
        item = {key: value for key, value in item.items() if "name" not in key}
        patch = {"spec": {"containers": [{rng.choice(["name", "(name)"]): "{{ element.name }}", **item}]}}
        return {"mutate": {"foreach": [{"list": f"{SPEC}.containers", "patchStrategicMerge": patch}]}}
    patch = single_items(outline(rng, body, "((++<", leaf))
    for path in list(paths(patch)):
        item = at(patch, path)
        if isinstance(path[-1], int) and not any("name" in key for key in item):
            item[rng.choice(["name", "(name)"])] = rng.choice("ab")
    return {"mutate": {"patchStrategicMerge": {"spec": patch}}}


def json_patch(rng: Random) -> Json:
    def pointer() -> str:
        path = rng.choice(list(paths(spec(rng))))
        return "/spec/" + "/".join(map(str, path)) + rng.choice([""] * 8 + ["/-", "/0", "/-1", "/new", "/x~1y/z"])

    def operation() -> str:
        op = rng.choice(["add", "add", "add", "replace", "replace", "remove", "remove", "copy", "move", "test"])
        value = rng.choice(["1", "a", "null", "[]", "{a: 1}", "true", "'{{ " + SPEC + ".count }}'"])
        rest = f", from: {pointer()}" if op in ("copy", "move") else "" if op == "remove" else f", value: {value}"
        return f"- {{op: {op}, path: {pointer()}{rest} }}\n"

    if rng.random() < 0.2:
        step = rng.choice(["remove", "add\n  value: x{{ elementIndex }}", "replace\n  value: {{ element }}"])
        field = rng.choice(["tags", "nums", "containers"])
        patch = f"- path: /spec/{field}/{{{{ elementIndex }}}}\n  op: {step}"
        order = rng.choice([{}, {"order": "Ascending"}, {"order": "Descending"}])
        return {"mutate": {"foreach": [{"list": f"{SPEC}.{field}", "patchesJson6902": patch, **order}]}}
    return {"mutate": {"patchesJson6902": "".join(operation() for _ in range(rng.choice([1, 1, 2])))}}


FAMILIES = {make.__name__: make for make in (pattern, deny, foreach, jmespath, cel, merge, pod_merge, json_patch)}
