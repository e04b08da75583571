"""`muster validate`, which tells people each fault once, with its place."""

import json
import subprocess

import pytest

from muster.bbs import authored
from muster.cli.commands.validate import command
from muster.errors import Invalid, TooLarge
from tests.lrp.samples import FULL, as_message, nested, web
from tests.support.lab import MUSTER

VALID = "process_guid: web\ndomain: lab\nrootfs: preloaded:host\naction:\n  run: &run {path: /serve, user: app}\n"
FAULTY = """\
process_guid: web
domain: ""
rootfs: ""
instances: two
action:
  serial:
    actions:
      - run: {path: /serve, usr: app}
      - run:
          user: app
      - rnu: {}
Log_Rate_Limit: {bytes_per_second: -2}
egress_rules:
  - protocol: all
    destinations: ["::1", nowhere]
"""


def told(text):
    return [f"{line}:{column}: {fault}" for line, column, fault in authored.understand(text).findings]


def test_each_fault_is_told_once_with_its_place():
    assert told(FAULTY) == [
        "2:1: domain is required",
        "3:1: rootfs must be a URL with a scheme, such as preloaded:host or docker:///nginx",
        "4:1: instances must be a whole number from -2147483648 to 2147483647",
        "8:29: action.serial.actions[0].run.usr is not a known key (did you mean user?)",
        "9:9: action.serial.actions[1].run.path is required",
        "11:9: action.serial.actions[2].rnu is not a known key (did you mean run?)",
        "12:18: log_rate_limit.bytes_per_second must be at least -1",
        "15:27: egress_rules[0].destinations[1] must be an IP address, a CIDR block, or a range written lowest-highest",
    ]


@pytest.mark.parametrize(
    ("more", "findings"),
    [
        pytest.param("annotation: 2027-01-04", [], id="a date is text"),
        pytest.param("setup: {run: {<<: *run, dir: /}}", [], id="anchors and merges"),
        pytest.param("replicas: 2", ["6:1: replicas is not a known key (did you mean instances?)"], id="others' word"),
        pytest.param("domain: other", ['6:1: bad syntax: found duplicate key "domain"'], id="a key twice"),
        pytest.param(
            "env: [{name: PORT, value: 80}]", ["6:20: env[0].value must be a string, in quotes"], id="a number"
        ),
        pytest.param("ports: [1, 2\n", ["7:1: bad syntax: expected ',' or ']'"], id="bad syntax"),
        pytest.param("---\n" + VALID, ["6:1: bad syntax: but found another document"], id="two documents"),
    ],
)
def test_yaml(more, findings):
    assert [line[: len(start)] for line, start in zip(told(VALID + more), findings, strict=True)] == findings


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("command: a b", {"action": {"run": {"path": "/bin/sh", "args": ["-c", "a b"]}}, "rootfs": "preloaded:host"}),
        ("command: [a, b]\ndir: /c", {"action": {"run": {"path": "a", "args": ["b"], "dir": "/c"}}, "instances": 1}),
        ("command: a\nimage: host:5000/b:1", {"rootfs": "docker:///host:5000/b#1", "domain": "default"}),
        ("command: a\nenv: {A: b}", {"env": [{"name": "A", "value": "b"}]}),
        ("command: a\nport: 80", {"ports": [80], "check_definition": {"checks": [{"tcp_check": {"port": 80}}]}}),
    ],
)
def test_the_short_form_stands_for_a_whole_document(text, part):
    found = authored.understand(f"name: web\n{text}\nmuster: {{gpus: 2}}")
    whole, expected = as_message(found.document), as_message(part)
    whole.action.run_action.ClearField("user")
    assert (found.findings, whole.process_guid, found.muster.gpus) == ([], "web", 2)
    assert all(getattr(whole, field.name) == value for field, value in expected.ListFields())


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("comand: a", "2:1: comand is not a known key (did you mean command?)"),
        ("command: [sleep, 5]", "2:1: command must be a line for the shell, or a list of strings"),
        ("command: a\ncheck: /health", "3:1: check must be an HTTP path such as /health, and go with port"),
        ("command: a\nport: 80\nports: [81]", "3:1: port cannot go with ports"),
        ("command: a\nmuster: {gpu: 1}", "3:10: muster.gpu is not a known key (did you mean gpus?)"),
        ("command: a\nmuster: {gpu_models: [a100]}", "3:1: muster.gpus is required with gpu_models"),
    ],
)
def test_a_fault_of_the_short_form_is_told_at_its_own_key(text, finding):
    assert [line[: len(finding)] for line in told(f"name: web\n{text}")] == [finding]


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_json_means_what_it_means_on_the_bus(ensure_ascii):
    odd = " \x7f \x85 \u2028 😀 // /* #"
    longest = odd + "x" * (10_240 - len(odd.encode()))
    for annotation, count in (longest, 0), (longest + "x", 1):
        text = json.dumps(FULL | {"annotation": annotation}, ensure_ascii=ensure_ascii, indent="\t")
        assert len(told(authored.json_as_yaml(text))) == count


@pytest.mark.parametrize(
    ("text", "error"),
    [
        pytest.param("# nothing\n", Invalid, id="empty"),
        pytest.param("instances: 99999999999999999999999", Invalid, id="beyond 64 bits"),
        pytest.param("%YAML 1.9\n---\n{}", Invalid, id="an unknown YAML"),
        pytest.param('domain: "\\UFFFFFFFF"', Invalid, id="no such character"),
        pytest.param("action: &a {try: {action: *a}}", TooLarge, id="a loop"),
        pytest.param(
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), TooLarge, id="aliases"
        ),
        pytest.param(json.dumps(web(action=nested(31))), TooLarge, id="31 levels"),
        pytest.param("- " * 2000, TooLarge, id="2,000 levels"),
    ],
)
def test_what_is_no_document_is_refused(text, error):
    with pytest.raises(error):
        told(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("web.YML", "# The site\n" + VALID),
        ("web.JSON", "// The site\n/* has\ncomments */" + json.dumps(web(), indent=2)),
    ],
)
def test_a_byte_order_mark_crlf_and_comments_change_nothing(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    command(tmp_path / name)
    assert capsys.readouterr().out.endswith(f"{name} is valid\n")


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"web\.yaml: No such file"):
        command(tmp_path / "web.yaml")
    (tmp_path / "web.yaml").write_text("# café\n" + VALID, encoding="cp1252")
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        command(tmp_path / "web.yaml")


def test_the_command_fails_with_its_findings_and_needs_no_cluster(tmp_path):
    (tmp_path / "web.yaml").write_text(VALID + '"\\e[2J": 1\n')
    done = subprocess.run([*MUSTER, "validate", "web.yaml"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "web.yaml:6:1: \\x1b[2J is not a known key\n")
