from pathlib import Path

from studio.accounts.audit import Actor, Channel, acting_as
from studio.accounts.models import User
from studio.exchange.importing import import_files
from studio.exchange.suite_file import SuiteFile
from studio.lib.upgrading import alone
from studio.suites.models import Suite

SAMPLE = Path(__file__).with_name("sample.yaml")


def load_sample_once() -> None:
    """A studio that nobody has signed in to yet gets the demo bot and its suite."""
    if User.objects.exists():
        return
    sample = SuiteFile.from_path(SAMPLE)
    with alone(), acting_as(Actor(Channel.COMMAND_LINE, name="Turnproof")):
        if not Suite.objects.filter(name=sample.document.suite).exists():
            import_files([sample])
