"""Options that several commands share."""

import click

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace an output that was edited, or that this program did not write."
)
