"""Running out of memory, which Python reports in several ways."""

import errno

MORE_MEMORY = (
    "Give it more memory (see `ulimit -v`, or the container's limit), or add generated and vendored code to `exclude`."
)
OUT_OF_MEMORY = f"There was not enough memory to finish. {MORE_MEMORY}"


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, SystemError) and error.__cause__:
        return is_out_of_memory(error.__cause__)
    if isinstance(error, ImportError):
        return "failed to map segment" in str(error)
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
