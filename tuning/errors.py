"""What can go wrong in a study."""


class SetupError(ValueError):
    """A space, a storage or a cluster cannot be used. The message names the cause."""


class TrialError(Exception):
    """An objective raises this where the settings are at fault and not the code."""


class WorkerLostError(ChildProcessError):
    """A worker's process ended in the middle of a job."""


class StudyError(RuntimeError):
    """So many trials failed that there is no result. The message shows why."""


def summary(error: BaseException) -> str:
    """An error on one line."""
    text = " ".join(str(error).split())
    worded = isinstance(error, TrialError | WorkerLostError)
    return text if worded else f"{type(error).__name__}: {text}".removesuffix(": ")
