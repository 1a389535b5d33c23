"""The error that the command line shows as one line, with no traceback."""


class UserError(Exception):
    """A fault in what the user gave us. The message names the cause and, where there is one, the fix."""
