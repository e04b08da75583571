"""`make bench`, or `make bench ARGS="stores planner"` for some modules alone."""

import pkgutil
import sys
from importlib import import_module

import bench
from bench import report


def main():
    names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules(bench.__path__) if module.name[0] != "_"]
    print(report.HEADING)
    for name in names:
        module = import_module(f"bench.{name}")
        for row in module.run() if hasattr(module, "run") else ():
            print(report.line(row), flush=True)


main()
