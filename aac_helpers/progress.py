"""Progress bars, and work spread over the processor's cores."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)

# Finding the native thread pools takes milliseconds, so it is done once.
_native_pools = cache(ThreadpoolController)


def progress_bar(items: Iterable[Any] | None, description: str, **options: Any) -> Any:
    """A bar that shows only for slow work, in a terminal or a notebook, and then goes away."""
    return tqdm(items, desc=description, delay=1, leave=False, disable=None, **options)


def map_in_threads(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    description: str = "",
    *,
    threads: int = CORES,
) -> list[Result]:
    """Apply `function` to every item, in order. NumPy and the decoders release the GIL.

    Only the outermost call with several items starts threads. With a `description`, it shows a bar.
    """
    if len(items) == 1 or current_thread().name.startswith(__name__):
        return list(map(function, items))
    # Our threads already fill the cores; BLAS threads on top of them would only compete.
    with (
        _native_pools().limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(threads, thread_name_prefix=__name__) as pool,
    ):
        done = pool.map(function, items)
        return list(progress_bar(done, description, total=len(items)) if description else done)
