"""Writing results to files that appear only once they are whole."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from xopen import xopen

from wordwell.models.errors import OutputError
from wordwell.models.storage.syncing import sync_file

STDOUT = Path("-")


def check_outputs(files: Sequence[Path], force: bool) -> None:
    for file in files:
        if file.suffix.lower() == ".zip":
            raise OutputError(f"{file} would not be a zip archive. To compress it, end its name in .gz.")
        if file != STDOUT and file.exists():
            if not file.is_file():
                raise OutputError(f"{file} is a folder or a device. Name a file, or - for standard output.")
            if not force:
                raise OutputError(
                    f"{file} already exists. Choose another name, or replace it with `force=True`."
                )


@contextmanager
def whole_files(files: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """A sink for each of the files of one folder, compressed as its name says. A failure leaves the old files."""
    if list(files) == [STDOUT]:
        yield [sys.stdout.buffer]
        return
    try:
        files[0].parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".wordwell-", dir=files[0].parent) as folder:
            # xopen knows a suffix in lower case alone.
            drafts = [Path(folder, file.stem + file.suffix.lower()) for file in files]
            with ExitStack() as stack:
                yield [stack.enter_context(xopen(draft, "wb", threads=0)) for draft in drafts]
            for draft in drafts:
                sync_file(draft)
            for draft, file in zip(drafts, files, strict=True):
                draft.replace(file)
    except OSError as error:
        raise OutputError(f"Cannot write {files[0]}: {error.strerror}.") from None
