from tieout.cli.book import extract
from tieout.cli.console import Commands, run

app = Commands(commands=[extract], help="The nightly billing book extract.")

if __name__ == "__main__":
    run(app, "python -m placemint_book_extract")
