"""How a value says what to draw for it, and the notebook hook."""


class Drawable:
    """A value that ``draw`` takes."""

    __slots__ = ()

    def _scene(self) -> dict[str, object]:
        """What to draw, as fields of ``pictures.scene.Scene``. Empty if there is no picture."""
        return {}


class Displayable(Drawable):
    """A value that draws itself in a notebook."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        from hardwire.pictures.notebook import mime_bundle

        return mime_bundle(self)
