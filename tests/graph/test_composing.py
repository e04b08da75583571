"""Graphs made of decorated functions and commands, and from YAML."""

import pytest

from muster.graph import GraphError, Pipeline, command, source, step
from muster.graph.commands import CommandFailed
from muster.graph.yaml_form import read_pipeline


@step(pure=True)
def add(a, b=1):
    return a + b


@step
def show(value):
    return value


def test_calls_compose_with_keywords_and_containers():
    shared = add(source("x"))
    pipeline = Pipeline.of({"all": show({"k": [shared, (add(shared, b=source("x")), "plain")]}), "one": shared})
    assert pipeline.evaluate({"x": 10}) == {"all": {"k": [11, (21, "plain")]}, "one": 11}
    assert (len(pipeline.graph.nodes), len(pipeline.graph.sources)) == (3, 1)


def test_a_pipelines_picture_has_its_names():
    drawn = Pipeline.of({"sum": add(source("x"))})._repr_markdown_()
    assert all(box in drawn for box in ('(["x"])', '["add"]', '(["sum"])'))


def test_a_deep_composition():
    total = add(0)
    for _ in range(3000):
        total = add(total)
    assert Pipeline.of({"total": total}).evaluate() == {"total": 3001}


def test_commands_take_files_and_standard_input():
    ordered = command("sort", stdin=show("b\na\n"))
    joined = command("cat", ordered, show({"n": 1}))
    assert Pipeline.of({"out": joined, "word": command("echo", "$HOME;", 5)}).evaluate() == {
        "out": b'a\nb\n{"n": 1}',
        "word": b"$HOME; 5\n",
    }


@pytest.mark.parametrize(("argv", "words"), [(["false"], "`false` exited with code 1"), (["/nowhere"], "'/nowhere'")])
def test_a_failing_command(argv, words):
    with pytest.raises(CommandFailed, match=words):
        Pipeline.of({"out": command(*argv)}).evaluate()


def test_misuse_is_named():
    with pytest.raises(GraphError, match="<deferred add> has no value yet"):
        bool(add(1))
    with pytest.raises(GraphError, match=r"show \(node 0\) cannot be pickled: <deferred add> has no value"):
        Pipeline.of({"out": show({add(1)})}).graph.to_bytes()
    with pytest.raises(GraphError, match="the input 'x' is missing"):
        Pipeline.of({"out": add(source("x"))}).evaluate()


YAML = """
inputs: [text]
steps:
  count: {run: "wc -l < {{ words }}", time_limit: 1m, retries: 2}
  words:
    run: [tr, " ", "\\n"]
    stdin: text
    pure: yes
  last: {run: [echo, true, 010, é], needs: count}
outputs: [count, last]
"""


@pytest.mark.parametrize("data", [YAML.encode(), YAML.encode("utf-16"), YAML.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_pipeline_in_yaml(data):
    assert read_pipeline(data).evaluate({"text": "a b c\n"}) == {"count": b"3\n", "last": "true 010 é\n".encode()}


def test_outputs_default_to_what_nothing_uses():
    assert [*read_pipeline(YAML.rpartition("outputs")[0].encode()).outputs] == ["last"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("retries", "retrys", "step 'count': it has the key 'retrys'.*Did you mean retries"),
        ("{{ words }}", "{{wrds}}", "step 'count' uses 'wrds'.*Did you mean words"),
        ("stdin: text", "stdin: last", r"cycle.*count \(node 1\), words \(node 2\), last"),
        ("retries: 2", "retries: 1.5", "step 'count': retries must be a whole number"),
        ("retries: 2", "cpus: -1", "step 'count': cpus must"),
        ("1m", "5", "step 'count': '5' is not a duration"),
        ("yes", "perhaps", "pure must be true or false"),
        ("  last:", "  count:", "line 9 is not YAML: found duplicate key"),
        ("true, 010", "{{count}}", "Put quotes"),
        ("[count, last]", "[nope]", "outputs has 'nope'"),
        ("    stdin", "\tstdin", "line 7 is not YAML"),
        (YAML, "", "the pipeline must have"),
    ],
)
def test_a_faulty_pipeline_is_refused_by_name(old, new, words):
    with pytest.raises(GraphError, match=words):
        read_pipeline(YAML.replace(old, new).encode())
