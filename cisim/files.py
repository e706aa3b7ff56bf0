"""Where the bundled files are, and how a user's file is replaced without risk."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cisim.errors import Problem

PathLike = str | os.PathLike[str]


def resource(*parts: str) -> Path:
    """A path under `resources/`, which lies inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path to write to; it takes the place of `path` only once it is whole and on disk."""
    target = Path(path).resolve()
    scratch = target.parent / f".cisim-{secrets.token_hex(6)}{target.suffix}"
    try:
        if target.exists() and not target.is_file():
            raise Problem(f"Cannot write {path}: it is not an ordinary file.")
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror or error}.") from error


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The whole of a file, refused unread if it is longer than `limit` bytes."""
    try:
        size = Path(path).stat().st_size
        if size <= limit:
            with Path(path).open("rb") as file:
                # A pipe or a device states no size, so the read itself is bounded too.
                content = file.read(size or limit + 1)
            if len(content) <= limit:
                return content
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror or error}.") from error
    raise Problem(f"{Path(path).name} is larger than the limit of {limit // 10**6:,} MB.")
