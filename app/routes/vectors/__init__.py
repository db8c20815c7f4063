"""What word vectors answer. Each module adds its routes to `routes`, and each example works on the starter `en`."""

from wordwell.app.routes.vectors import lookups, searches, texts
from wordwell.app.routes.vectors.shared import routes

__all__ = ["lookups", "routes", "searches", "texts"]
