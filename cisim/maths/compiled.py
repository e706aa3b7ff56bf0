"""`@kernel`: compile a loop with numba, release the GIL while it runs, and keep the result on disk."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast, overload

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_fingerprints: dict[str, str] = {}


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Compile on first call. Division by zero gives infinity, as in numpy. `options` go to `numba.njit`."""

    def compile_later(function: F) -> F:
        folder = cache_folder(function.__module__)
        users_own = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder or "")  # numba reads this once, while decorating.
        try:
            return cast(F, numba.njit(nogil=True, cache=folder is not None, error_model="numpy", **options)(function))
        finally:
            numba.config.CACHE_DIR = users_own

    return compile_later(function) if function else compile_later


def cache_folder(module: str) -> Path | None:
    """Where the kernels of an imported module are kept, or None if nothing can be written there.

    numba notices edits to a kernel's own file but not to the kernels it calls, so the folder's name covers those.
    """
    root = Path(os.environ.get("CISIM_CACHE") or platformdirs.user_cache_dir("cisim", appauthor=False))
    folder = root / f"{module}-{_fingerprint(module)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _fingerprint(name: str) -> str:
    if name not in _fingerprints:
        module = sys.modules[name]
        digest = hashlib.sha256(f"{sys.version} {numba.__version__} {module.__file__}".encode())
        digest.update(Path(module.__file__ or "").read_bytes())
        for callee in sorted({home for value in vars(module).values() if (home := _kernel_home(value))} - {name}):
            digest.update(_fingerprint(callee).encode())
        _fingerprints[name] = digest.hexdigest()[:16]
    return _fingerprints[name]


def _kernel_home(value: object) -> str | None:
    """The module of kernels that a global name refers to, directly or through one of its kernels."""
    if isinstance(value, ModuleType):
        return value.__name__ if value.__name__ in _fingerprints else None
    return value.py_func.__module__ if numba.extending.is_jitted(value) else None  # type: ignore[attr-defined]
