"""From a folder to the model of the right kind."""

from importlib import import_module
from pathlib import Path

from wordwell.models.folder import MANIFEST, damaged, open_folder
from wordwell.models.model import Model, StrPath

# Imported on demand, so that a process pays only for the kinds it opens.
_KINDS = {"vectors": ("vectors", "WordVectors"), "classifier": ("classifier", "Classifier")}


def load_model(path: StrPath, *, verify: bool = False) -> Model:
    """Open a model folder. Arrays are memory-mapped, so this is quick at any size."""
    stored = open_folder(Path(path).expanduser())
    if verify:
        stored.verify()
    try:
        module, name = _KINDS[stored.tree["kind"]]
        model: Model = getattr(import_module(f"wordwell.models.{module}"), name).restore(stored.tree)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise damaged(stored.path / MANIFEST, f"its entries do not fit together ({error})") from None
    model.stored = stored
    return model
