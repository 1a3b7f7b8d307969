"""Build the lessons and the manual as a static book, from the notebooks' stored outputs.

    python tools/build_site.py [FOLDER]

Needs the `site` dependency group and, the first time, npm to fetch MathJax.
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

ROOT = Path(__file__).resolve().parents[1]
MATHJAX = ROOT / "build" / "mathjax" / "tex-svg-full.js"


def fetch_mathjax():
    npm = shutil.which("npm") or sys.exit("The book needs npm to fetch MathJax; install Node.js.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([npm, "pack", "--silent", "mathjax@3.2.2"], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            MATHJAX.parent.mkdir(parents=True, exist_ok=True)
            MATHJAX.with_name("MathJax-LICENSE").write_bytes(
                package.extractfile("package/LICENSE").read()
            )
            MATHJAX.write_bytes(package.extractfile(f"package/es5/{MATHJAX.name}").read())


def main(site):
    if not MATHJAX.exists():
        fetch_mathjax()
    with tempfile.TemporaryDirectory() as work:
        pages = Path(work, "html")  # myst-nb leaves its own files beside this folder
        settings = ["--conf-dir", ROOT / "docs" / "site", "--doctree-dir", Path(work, "trees")]
        failed = build_main([*map(str, [*settings, "--quiet", "--fail-on-warning", ROOT, pages])])
        shutil.copytree(pages, site, dirs_exist_ok=True)
    shutil.copyfile(site / "README.html", site / "index.html")
    print(f"Open {site / 'index.html'}")
    return failed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "site"))
