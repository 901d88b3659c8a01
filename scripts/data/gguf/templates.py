"""The features of Jinja that stop llama-server, by the names that src/formats/template/features.ts gives them."""

import contextlib
import itertools
import re
from collections.abc import Iterator

from jinja2.filters import FILTERS
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.tests import TESTS

from .harness import Harness
from .server import Server, serving, stops

CHAT = "{% for message in messages %}{{ message.content }}{% endfor %}"
VALUES = {
    "string": ["'ab Cd'", "'a%s'"],
    "list": ["['b', 'a']", "[2, 1]", "[{'a': 2}, {'a': 1}]"],
    "dictionary": ["{'b': 1, 'a': 2}"],
    "integer": ["(3)"],
    "float": ["(2.5)"],
    "boolean": ["(true)"],
    "none": ["(none)"],
}
CLASSES = {"string": str, "list": list, "dictionary": dict}
ARGUMENTS = ["", "'a'", "2", "'a', 'b'", "'defined'", "'a', 'defined'", "['a']", "attribute='a'"]
MAX_USES = 4
OPERATORS = ["+", "-", "*", "/", "%", "~", "<", ">", "<=", ">=", "==", "!=", "in", "not in"]
# These fail only where a chat reaches them.
FORMS = {
    "function dict": ["dict(a=1)"],
    "function cycler": ["cycler('a')"],
    "function joiner": ["joiner('a')"],
    "function range": ["range(2)"],
    "function namespace": ["namespace(a=1)"],
    "filter map with an argument": ["['a']|map('upper')|list", "['a']|map('trim')|list"],
    "filter tojson with sort_keys": ["{'a': 1}|tojson(sort_keys=true)"],
    "chained comparison": ["3 > 2 > 1", "1 < 2 < 3", "1 <= 2 <= 3"],
}
# These may not even parse, so each takes a start of its own, in a branch that is never reached.
SYNTAX = {
    "tag raw": "{% raw %}a{% endraw %}",
    "tag with": "{% with a = 1 %}{{ a }}{% endwith %}",
    "tag block": "{% block a %}b{% endblock %}",
    "tag autoescape": "{% autoescape false %}a{% endautoescape %}",
    "tag print": "{% print 1 %}",
    "tag call": "{% macro m() %}{{ caller() }}{% endmacro %}{% call m() %}a{% endcall %}",
    "tag filter": "{% filter upper %}a{% endfilter %}",
    "tag generation": "{% generation %}a{% endgeneration %}",
    "tag break": "{% for i in [1] %}{% break %}{% endfor %}",
    "tag continue": "{% for i in [1] %}{% continue %}{% endfor %}",
    "sign {%+": "{%+ if true %}a{% endif %}",
    "sign //": "{{ 7 // 2 }}",
    "sign **": "{{ 2 ** 3 }}",
}
ESCAPES = {"u": "u00e9", "U": "U000000e9", "x": "x41"} | {letter: letter for letter in "abfnrtv0ds.'\"\\"}
LACKING = re.compile(r"Unknown|NotImplemented|not a function|Cannot perform")
# Runs only in a chat that asks for it. The server's own trials at its start do not.
PROBE = "{%% if probe is defined and probe == %d %%}{%% set result = %s %%}{%% endif %%}"


def expressions() -> Iterator[tuple[str, list[str]]]:
    for kind, values in VALUES.items():
        calls = [(value, f"({text})") for text in ARGUMENTS for value in values]
        for name in sorted(FILTERS.keys() - {"random"}):
            yield f"filter {name} of {kind}", [f"{value}|{name}{call.replace('()', '')}" for value, call in calls]
        for name in filter(str.isidentifier, sorted(TESTS)):
            yield f"test {name} of {kind}", [f"{value} is {name}{call.replace('()', '')}" for value, call in calls]
        for name in dir(CLASSES.get(kind)):
            if not name.startswith("_"):
                yield f"method {name} of {kind}", [f"{value}.{name}{call}" for value, call in calls]
        for operator, (other, others) in itertools.product(OPERATORS, VALUES.items()):
            pairs = itertools.product(values, others)
            yield f"operator {kind} {operator} {other}", [f"{a} {operator} {b}" for a, b in pairs]


def valid(texts: list[str]) -> Iterator[str]:
    environment = ImmutableSandboxedEnvironment()
    for text in texts:
        with contextlib.suppress(Exception):
            result = environment.compile_expression(text)()
            if isinstance(result, Iterator):
                list(result)
            yield text


def lacks(server: Server, probe: int) -> bool:
    """It is the feature that fails, and not the arguments that it was given."""
    return bool(LACKING.search(server.error(probe=probe) or ""))


def template_facts(harness: Harness) -> dict[str, list[str]]:
    """A feature is listed only if it fails in every use that was tried."""
    uses = {name: list(itertools.islice(valid(texts), MAX_USES)) for name, texts in expressions()} | FORMS
    reached = []
    # The server's time for a chat grows with the template, so the probes go in batches.
    for batch in itertools.batched((item for item in uses.items() if item[1]), 60):
        numbers = {text: n for n, text in enumerate(text for _, texts in batch for text in texts)}
        with serving(harness, CHAT + "".join(PROBE % (n, text) for text, n in numbers.items())) as server:
            assert server and not server.error(), batch
            reached += [name for name, texts in batch if all(lacks(server, numbers[text]) for text in texts)]
    forms = SYNTAX | {f"escape \\{letter}": f"{{{{ '\\{text}' }}}}" for letter, text in ESCAPES.items()}
    anywhere = [name for name, text in forms.items() if stops(harness, f"{CHAT}{{% if false %}}{text}{{% endif %}}")]
    reached += [name for name, text in SYNTAX.items() if name not in anywhere and stops(harness, CHAT + text)]
    return {"anywhere": anywhere, "reached": reached}
