import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_the_lock_file_pins_every_dependency_and_names_no_host(pytestconfig):
    locked = list(map(Requirement, (pytestconfig.rootpath / "requirements.lock").read_text().splitlines()))
    assert all(not pin.url and [rule.operator for rule in pin.specifier] == ["=="] for pin in locked)
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        versions = [
            rule.version for pin in locked if pin.name == canonicalize_name(wanted.name) for rule in pin.specifier
        ]
        assert versions, f"run `make lock` for {wanted}"
        assert all(version in wanted.specifier for version in versions), f"run `make lock` for {wanted}"
