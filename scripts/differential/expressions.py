"""Seeded JMESPath and CEL expressions, from templates whose `<type>` holes are filled in turn."""

import json
import re
from random import Random

from documents import NUMBERS, NUMERALS, WORDS

Grammar = dict[str, list[str]]


def grammar(**templates: str) -> Grammar:
    return {kind: [form.strip() for form in text.split(";")] for kind, text in templates.items()}


FIELDS = grammar(s="text; size; conf.sub.b", n="count", b="flag", l="tags; nums", m="conf; conf.sub", o="containers")

# Nothing here walks a map unsorted: the reference's order is random. `merge`, `label_match` and `items` are called
# in the ways that keep it from crashing, and `sort_by` gets a copy, since it sorts the request in place.
JMESPATH = grammar(
    s="""to_upper(<s>); to_lower(<s>); trim(<s>, <s>); trim_prefix(<s>, <s>); replace(<s>, <s>, <s>, <n>);
    replace_all(<s>, <s>, <s>); truncate(<s>, <n>); join(<s>, <l>); to_string(<x>); type(<x>); base64_encode(<s>);
    regex_replace_all('([a-z])', <s>, '$1-'); regex_replace_all_literal('[0-9]*', <s>, <s>); path_canonicalize(<s>);
    add(<s>, <s>); subtract(<s>, <s>); multiply(<s>, <n>); divide(<s>, <x>); modulo(<s>, <s>); reverse(<s>);
    sha256(<s>); to_string(compare(<s>, <s>)); base64_encode(base64_decode(<s>));
    (<x> || <s>); not_null(<x>, <s>); <l>[0]; <l>[-1]; max(<l>); min(<l>); <o>[0].name""",
    n="""length(<x>); abs(<n>); ceil(<n>); floor(<n>); add(<n>, <n>); subtract(<n>, <n>); multiply(<n>, <n>); sum(<l>);
    divide(<n>, <n>); modulo(<n>, <n>); round(<n>, <n>); to_number(<x>); avg(<l>); compare(<s>, <s>)""",
    b="""(<x> == <x>); (<x> != <x>); (<n> > <n>); (<x> <= <x>); (!<x>); (<x> && <x>); contains(<l>, <x>); contains(<s>, <x>);
    starts_with(<s>, <s>); ends_with(<s>, <s>); equal_fold(<s>, <s>); pattern_match(<s>, <x>); regex_match('^[a1]', <x>);
    semver_compare(<s>, '>=1.0.0'); label_match({a: <s>}, <m>); to_boolean(<s>)""",
    l="""split(<s>, <s>); sort(<l>); reverse(<l>); to_array(<x>); sort(keys(<m>)); <o>[].name; <o>[*].opts.on; <l>[];
    <l>[1:]; <l>[::-1]; [<x>, <x>]; map(&image, <o>); <l>[?@ == <x>]; <o>[].[name, port][]; (<o>[].port | [:2])""",
    m="""merge({a: <x>, k: <x>}, {a: <x>}); {k: <x>}; object_from_lists(<l>, <l>); max_by(<o>, &port); min_by(<o>, &name); <o>[-1];
    parse_json(to_string(<x>)); parse_yaml(<s>); lookup(<m>, 'sub'); lookup(<l>, <n>)""",
    o="""<o>[?port > `0`]; <o>[?name == 'a']; <o>[?opts.on]; <o>[?!image]; sort_by(<o>[*], &name);
    parse_json(to_string(items(<x>, 'name', 'port')))""",
)

CEL = grammar(
    s="""<s>.lowerAscii(); <s>.upperAscii(); <s>.trim(); <s>.replace(<s>, <s>); <s>.substring(<n>); <s>.charAt(<n>);
    (<s> + <s>); string(<x>); <l>.join(<s>); (<b> ? <s> : <s>); <s>.find('[a-z]+'); strings.quote(<s>); <l>[<n>];
    '%s'.format([<x>]); <m>.?a.orValue(<s>); string(duration(<s>)); <o>[0].name; <l>.max(); <l>.min();
    '%d'.format([<n>]); '%f'.format([<n>]); '%e'.format([<n>]); string(timestamp('2024-01-02T03:04:05+02:00') + duration(<s>))""",
    n="""size(<s>); size(<l>); size(<m>); (<n> + <n>); (<n> - <n>); (<n> * <n>); (<n> / <n>); (<n> % <n>); int(<x>);
    double(<x>); <s>.indexOf(<s>); <s>.lastIndexOf(<s>); <l>.indexOf(<x>); <l>.sum(); quantity(<s>).asInteger();
    quantity(<s>).compareTo(quantity(<s>)); quantity(<s>).add(quantity(<s>)).asApproximateFloat()""",
    b="""(<x> == <x>); (<x> != <x>); (<n> > <n>); (<x> <= <x>); !(<b>); (<b> && <b>); (<b> || <b>); (<x> in <l>); (<s> in <m>);
    <s>.contains(<s>); <s>.startsWith(<s>); <s>.matches(<s>); has(<m>.a); isQuantity(<s>); <l>.isSorted(); bool(<x>);
    <o>.all(c, c.opts.on); <o>.exists(c, c.port > <n>); <o>.exists_one(c, c.name == <s>); sets.contains(<l>, <l>);
    sets.intersects(<l>, <l>); <m>[?<s>].hasValue(); (type(<x>) == type(<x>)); isURL(<s>); isSemver(<s>)""",
    l="""<s>.split(<s>); <s>.split(<s>, <n>); (<l> + <l>); [<x>]; <o>.map(c, c.name); <l>.filter(e, e != <x>);
    <s>.findAll('[a-z0-9]'); <o>.map(c, c.?opts.?on.orValue(false)); <l>.transformList(i, e, i)""",
    m="{'a': <x>}; <o>[<n>]",
    o="<o>.filter(c, has(c.image)); <o>.filter(c, c.port > <n>)",
)


def expression(rng: Random, language: Grammar, depth: int, kind: str = "x") -> str:
    """An expression of `kind`; `x` is any. A few holes get the wrong type on purpose."""
    cel = language is CEL
    if kind == "x" or rng.random() < 0.04:
        kind = rng.choice("sssnnbblmo")
    if depth > 0:
        text = re.sub(
            r"<([a-z])>",
            lambda hole: expression(rng, language, rng.randrange(depth), hole[1]),
            rng.choice(language[kind]),
        )
    elif kind in "sn" and rng.random() < 0.4:
        value = rng.choice(WORDS + NUMERALS) if kind == "s" else rng.choice(NUMBERS)
        text = json.dumps(value) if cel else f"`{json.dumps(value)}`"
    else:
        return ("object.spec." if cel else "request.object.spec.") + rng.choice(FIELDS[kind])
    # Only the reference checks types ahead of evaluation.
    return f"dyn({text})" if cel else text
