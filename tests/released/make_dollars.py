"""Make the folder `dollars` beside this script. Run it only with the code of commit 637eea2: see README.md."""

import shutil
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from dollar_firm import DOLLARS, firm

import tieout

COMMIT = "637eea2"

if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", COMMIT, "--", "."], cwd=tieout.__path__[0], check=False).returncode:
        sys.exit(f"{tieout.__path__[0]} is not the code of {COMMIT}. See README.md beside this script.")
    shutil.rmtree(DOLLARS, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch):
        tieout.close(firm(), period="2025-01", sign="A. Weber")
        shutil.copytree("books/closes", DOLLARS / "closes")
