"""Copying a model into place, all or nothing."""

from pathlib import Path

from wordwell.models.folder import open_folder
from wordwell.models.loading import load_model
from wordwell.models.saving import save_folder


def publish_model(source: Path, target: Path) -> str:
    """Check every hash of `source`, and put it in place of any model at `target`. Returns its version.

    The stored tree is written again as it is, so the copy has the same files and the same version.
    """
    load_model(source)
    stored = open_folder(source)
    stored.verify()
    save_folder(target, stored.tree, force=True)
    return open_folder(target.expanduser()).version
