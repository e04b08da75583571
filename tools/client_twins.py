"""Writes the blocking client: for each public async method, one line that wraps it and keeps its signature."""

import ast
from collections.abc import Iterator
from pathlib import Path

from muster.naming import snake_case
from tools.client_calls import HEADER, class_of
from tools.sources import Collection


def module(collections: list[Collection], client: Path) -> str:
    imports, classes, attributes = [], [], []
    for collection in collections:
        source, name = class_of(collection, client)
        wrappers = {snake_case(method.name): "call" for method in collection.descriptor.methods}
        if "watch" in wrappers:
            wrappers.update(_async_methods(client / "collection.py"))
        wrappers.update(_async_methods(client / f"{collection.name}.py"))
        twin = f"Blocking{collection.descriptor.name}"
        methods = "".join(f"    {method} = twin.{wrapper}({name}.{method})\n" for method, wrapper in wrappers.items())
        imports.append(f"from {source} import {name}\n")
        classes.append(f"class {twin}(twin.Twin):\n{methods}")
        attributes.append(f"        self.{collection.name} = {twin}(cluster.{collection.name}, loop)\n")
    return (
        f"{HEADER}# A method with **keywords could in theory be given self=, which is all that mypy objects to here.\n"
        '# mypy: disable-error-code="arg-type"\n\n'
        f"from muster.client import Cluster, twin\n{''.join(imports)}\n{''.join(classes)}\n"
        "class BlockingCluster:\n    def __init__(self, cluster: Cluster, loop: twin.LoopThread) -> None:\n"
        f"{''.join(attributes)}"
    )


def _async_methods(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the name of each public async method of the module's collection, and the wrapper that suits it."""
    statements = ast.parse(path.read_text()).body if path.exists() else []
    classes = [node for node in statements if isinstance(node, ast.ClassDef) and node.bases]
    for method in (method for node in classes if ast.unparse(node.bases[0]).endswith("Calls") for method in node.body):
        if isinstance(method, ast.AsyncFunctionDef) and not method.name.startswith("_"):
            yields = method.returns and ast.unparse(method.returns).startswith("AsyncIterator")
            yield method.name, "manager" if method.decorator_list else "iterator" if yields else "call"
