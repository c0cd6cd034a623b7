"""The many sources of a batch: finding them in folders, and naming an output file for each."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from hardwire.support.errors import HardwireError

# os.path's tests are used throughout, because Path's raise an error on a name that is too long.


def gather(
    sources: Iterable[object], extensions: Collection[str]
) -> tuple[dict[str, object], list[str]]:
    """Each source by its name, with folders opened; and the files in those that are passed over.

    A source that is no path is named by its place in the list, as in ``#0``.
    """
    items: dict[str, object] = {}
    in_folders = []
    for place, source in enumerate(sources):
        if not isinstance(source, str | os.PathLike):
            items[f"#{place}"] = source
        elif not os.path.isdir(source):  # noqa: PTH112
            items[os.fspath(source)] = os.fspath(source)
        else:
            files = _visible_files(Path(source))
            wanted = {str(path): str(path) for path in files if path.suffix.lower() in extensions}
            if not wanted:
                raise HardwireError(
                    f"{source}: no file in this folder ends in {', '.join(extensions)}. "
                    "Name the files."
                )
            items |= wanted
            in_folders += [str(path) for path in files]
    return items, [name for name in dict.fromkeys(in_folders) if name not in items]


def _visible_files(folder: Path) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        return any(part.startswith(".") for part in path.relative_to(folder).parts)

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_hidden(path)]


def anchored(item: object) -> object:
    """A file's absolute path, since a worker may be in another folder. Anything else as it is."""
    return os.path.abspath(str(item)) if _is_file(item) else item  # noqa: PTH100


def _is_file(item: object) -> bool:
    return isinstance(item, str) and os.path.isfile(item)  # noqa: PTH113


def output_paths(items: Mapping[str, object], folder: Path, extension: str) -> dict[str, Path]:
    """Where each result goes: the files' own tree, under ``folder``, with no two alike."""
    if os.path.isfile(folder):  # noqa: PTH113
        raise HardwireError(f"{folder}: cannot make this folder: it is a file. Name a folder.")
    files = {name: Path(str(anchored(item))) for name, item in items.items() if _is_file(item)}
    root = os.path.commonpath([path.parent for path in files.values()] or [Path()])
    places = {name: Path(Path(name).name.lstrip("#")[:100] or "machine") for name in items}
    places |= {name: path.relative_to(root) for name, path in files.items()}
    # Some file systems ignore letter case, so names that differ only in that are alike.
    stems = Counter(str(place.with_suffix("")).casefold() for place in places.values())
    inputs, used, targets = {path.resolve() for path in files.values()}, Counter[str](), {}
    for name, place in places.items():
        stem = str(place.with_suffix(""))
        if stems[stem.casefold()] > 1:
            stem = str(place)
        used[stem.casefold()] += 1
        if used[stem.casefold()] > 1:
            stem += f"~{used[stem.casefold()]}"
        targets[name] = folder / f"{stem}{extension}"
        if targets[name].resolve() in inputs:
            raise HardwireError(f"{targets[name]}: this is also an input. Name another folder.")
    return targets
