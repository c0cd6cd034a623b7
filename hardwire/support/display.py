"""The notebook hook."""


class Displayable:
    """A value that draws itself in a notebook."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        from hardwire.pictures.notebook import mime_bundle

        return mime_bundle(self)
