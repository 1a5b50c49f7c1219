"""Install the product outside the checkout, from a built wheel and from a git URL, and run its commands there."""

import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent

with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: str | Path) -> None:
        subprocess.run([programs / program, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    for source in next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}":
        run("pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", source)
        run("tieout", "demo")
        run("tieout", "explain", "plc_00001", "tieout-demo")
        run("tieout", "verify", "tieout-demo")
        run("python", ROOT / ".ci" / "open_review.py", "tieout-demo")
        run("python", "-m", "placemint_book_extract", "extract", "--help")
        run("pip", "uninstall", "--quiet", "--yes", "tieout")
        print(f"The commands work when installed from {source}")
