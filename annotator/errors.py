"""The errors that are the input's fault. The command line shows a UserError as one line."""


class UserError(Exception):
    """A fault in what the user gave us. The message names the cause and, where there is one, the fix."""


class InputError(Exception):
    """A fault in the data, which a job turns into a reject. `reason` is its short code."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class UnusableGpu(UserError):
    @classmethod
    def because(cls, cause: str) -> "UnusableGpu":
        remedy = "install a build that suits it and its driver, or give --gpus 0"
        return cls(f"torch can't use the GPU ({cause}): {remedy}")
