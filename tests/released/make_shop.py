"""Make the folder `shop` beside this script. Run it only with the code of commit 637eea2: see README.md."""

import csv
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from shop_firm import JANUARY, SHOP, firm

import tieout

COMMIT = "637eea2"

if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", COMMIT, "--", "."], cwd=tieout.__path__[0], check=False).returncode:
        sys.exit(f"{tieout.__path__[0]} is not the code of {COMMIT}. See README.md beside this script.")
    shutil.rmtree(SHOP, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch):
        with (tieout.close(firm(JANUARY), period="2025-01").output_dir / "exceptions.csv").open() as file:
            accepted = "".join(f"{row['key']},accept,,A. Weber,Looked into\n" for row in csv.DictReader(file))
        Path("books/decisions.csv").write_text(f"key,decision,to,by,reason\n{accepted}", encoding="utf-8")
        tieout.close("books", period="2025-01", sign="A. Weber")
        shutil.copytree("books/closes", SHOP / "closes")
