import gc
import io
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from studio import __version__

USAGE = """\
usage: turnproof COMMAND [options]

  serve    start the studio: web server, worker and scheduler
  run      run a suite file or a saved suite
  import   bring tests into the studio from files
  export   print a saved suite as a suite file
  schema   print the suite file's JSON Schema, for editors
  worker   start a worker by itself

  backup           write the whole studio to one file
  restore          bring a backup into this studio
  accept-key       go on with a new encryption key, after the old one was lost
  scheduler        start a scheduler by itself
  reset-password   print a link for someone who is locked out

`turnproof COMMAND --help` lists a command's options, and `turnproof --version` gives the version."""


# Python gives 1 when anything breaks, which here says that the bot failed a test.
COULD_NOT_RUN = 2


def _do_without_a_studio(stack: ExitStack) -> None:
    """With --server, the studio is elsewhere. A CI job's own home may be read-only, and its database another's."""
    import tempfile

    os.environ["TURNPROOF_HOME"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="turnproof-"))
    for name in ("DATABASE_URL", "TURNPROOF_URL", "TURNPROOF_EMAIL_URL"):
        os.environ.pop(name, None)


def _execute(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line, get_commands

    if arguments[0] == "run":
        # Half of this import is OpenSSL reading its certificates, which it can do on another core.
        threading.Thread(target=__import__, args=["aiohttp"], name="import-aiohttp").start()
    with ExitStack() as stack:
        if arguments[0] == "run" and any(word.partition("=")[0] == "--server" for word in arguments):
            _do_without_a_studio(stack)
        elif arguments[0] == "run":
            # Until the run starts.
            gc.disable()
        try:
            execute_from_command_line(["turnproof", *arguments])
        except SystemExit as ending:
            if ending.code == 1 and arguments[0] not in get_commands():
                sys.exit(COULD_NOT_RUN)
            raise


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    if sys.argv[1:] in (["--version"], ["version"]):
        print(f"turnproof {__version__}")
        return
    # The project under test may be on PYTHONPATH, with an `agents` or `runs` package of its own.
    if "PYTHONPATH" in os.environ:
        sys.path.insert(0, str(Path(__file__).parents[1]))
    # Reports and exported suites are UTF-8 whatever the locale, in which a name could otherwise crash a passing run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A variable left over from another Django project must not choose the settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
    # Looking for them reads every installed package's metadata.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    # Start-up and runs make many objects and few cycles, so the default threshold spends its time for nothing.
    gc.set_threshold(50_000, 20, 20)
    try:
        _execute(sys.argv[1:])
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            raise
        print(ending.code, file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(COULD_NOT_RUN)
    finally:
        # Or Python would search all that is left for cycles, on its way out.
        gc.freeze()
