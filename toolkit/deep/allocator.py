"""Keeping a CPU update's temporary tensors away from the operating system."""

import numpy as np


def keep_freed_memory() -> None:
    """Make glibc reuse freed blocks of up to 31 MB, where it would hand them back to the kernel.

    Each forward pass frees a few MB, and faulting those pages in again took 40% of its time. glibc
    raises its thresholds to the largest block freed so far (see mallopt(3)). Others ignore this.
    """
    np.empty(31 << 20, np.uint8)
