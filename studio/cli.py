import gc
import io
import os
import sys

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

`turnproof COMMAND --help` lists a command's options."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    # Reports and exported suites are UTF-8 whatever the locale, in which a name could otherwise crash a passing run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A variable left over from another Django project must not choose the settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
    # Start-up and runs make many objects and few cycles, so the default threshold spends its time for nothing.
    gc.set_threshold(50_000, 20, 20)
    from django.core.management import execute_from_command_line

    execute_from_command_line(["turnproof", *sys.argv[1:]])
