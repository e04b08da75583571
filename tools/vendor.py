"""Copies the page's libraries from npm into the dashboard, which must work offline: `python -m tools.vendor`."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

VENDOR = Path(__file__).parents[1] / "services/muster_dashboard/static/vendor"
VERSIONS = {"preact": "11.2.0", "htm": "3.1.1", "@dagrejs/dagre": "3.1.3"}
FILES = {
    "preact.js": "preact/dist/preact.mjs",
    "preact-hooks.js": "preact/hooks/dist/hooks.mjs",
    "preact.LICENSE": "preact/LICENSE",
    "htm.js": "htm/dist/htm.mjs",
    "htm.LICENSE": "htm/LICENSE",
    "dagre.js": "@dagrejs/dagre/dist/dagre.esm.js",
    "dagre.LICENSE": "@dagrejs/dagre/LICENSE",
}


def main() -> None:
    packages = [f"{name}@{version}" for name, version in VERSIONS.items()]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, *packages], check=True)
        shutil.rmtree(VENDOR)
        VENDOR.mkdir()
        for name, source in FILES.items():
            text = Path(folder, "node_modules", source).read_text()
            # A browser finds modules by path, and the source maps stay behind.
            text = re.sub(r"//# sourceMappingURL=.*", "", text.replace('from"preact"', 'from"./preact.js"'))
            (VENDOR / name).write_text(text)


if __name__ == "__main__":
    main()
