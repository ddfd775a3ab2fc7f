from pathlib import Path

from studio.accounts.models import User
from studio.exchange.importing import import_files
from studio.exchange.suite_file import SuiteFile

SAMPLE = Path(__file__).with_name("sample.yaml")


def load_sample_once() -> None:
    """A studio that nobody has signed in to yet gets the demo bot and its suite."""
    if not User.objects.exists():
        import_files([SuiteFile.from_path(SAMPLE)])
