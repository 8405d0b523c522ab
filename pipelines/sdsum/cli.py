"""The `sdsum` command: finds the subcommand, and turns expected faults into a line and an exit status."""

import atexit
import gc
import importlib
from typing import Any

import click

from sdsum.console import note, printable
from sdsum_core.errors import SdsumError, UsageError

COMMANDS = ("summarize", "withdraw", "train", "evaluate", "ingest", "show", "index", "search", "serve")


class Commands(click.Group):
    """Each command is the function of its own name in its own module under `sdsum.commands`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"sdsum.commands.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the output goes to `head`
        except click.UsageError as error:
            raise click.UsageError(printable(error.format_message()), error.ctx) from None
        except (SdsumError, OSError) as error:
            note(f"Error: {error}")
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sdsum")
def main() -> None:
    """Find, title, summarise and search the stories in a broadcast archive.

    Exit status: 0 done; 3 done, with some input set aside; 2 a wrong call; 1 failed.
    """
    atexit.register(gc.freeze)  # or Python spends half a second tidying up Beam and numba
