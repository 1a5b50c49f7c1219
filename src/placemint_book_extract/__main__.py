from tieout.cli.book import extract
from tieout.cli.console import new_app, run

app = new_app()
app.command()(extract)
app.callback(help="The nightly billing book extract.")(lambda: None)  # Keeps `extract` a named command.

if __name__ == "__main__":
    run(app, "python -m placemint_book_extract")
