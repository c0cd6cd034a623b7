"""One job on many machines or networks, shared out by joblib."""

import inspect
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hardwire.api.network import Network, load
from hardwire.api.source import Source
from hardwire.formats.read import read
from hardwire.formats.recognise import EXTENSIONS
from hardwire.support.errors import (
    HardwireError,
    HardwireWarning,
    Impossible,
    NotCertified,
    require_choice,
    require_whole,
)
from hardwire.support.files import PathLike, make_folder, require_path
from hardwire.support.progress import progress

_TASKS = ("compile", "analyze", "verify")
_SAVED = ".safetensors"


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What became of one source in a batch.

    Attributes:
        source: Its path or name. An object is named by its place in the list, as in ``#0``.
        status: The verdict's status, ``analyzed``, ``impossible``, ``not certified``, ``error``,
            or ``skipped`` for a file in a folder whose extension is not one that we read.
        result: The network, analysis or verdict, if there is one.
        reason: Why there is none.
        output: The file that the network was saved in.
        warnings: What the reader doubted.
    """

    source: str
    status: str
    result: Any = None
    reason: str | None = None
    output: str | None = None
    warnings: tuple[str, ...] = ()


def batch(
    task: str,
    sources: Iterable[object] | PathLike,
    *,
    jobs: int | None = None,
    output: PathLike | None = None,
    **keywords: Any,
) -> list[Outcome]:
    """Compile, analyze or verify many sources. One that fails does not stop the others.

    Args:
        task: ``compile``, ``analyze`` or ``verify``.
        sources: Files, folders, catalogue names, or the objects that the task's function takes.
            A folder stands for the files in and below it.
        jobs: The number of processes, or -1 for one on each core. Left out, it is joblib's
            setting, so ``joblib.parallel_config(backend="dask")`` spreads the work over a
            cluster. Its workers must see the files under the same paths.
        output: For ``compile``, a folder to save the networks in. It is made if it is missing.
        keywords: Those of the task's function, and of ``read``.

    Returns:
        An ``Outcome`` for each source, in order.
    """
    from joblib import Parallel, delayed

    require_choice("task", task, _TASKS)
    if jobs not in (None, -1):
        require_whole("jobs", jobs, least=1)
    if output is not None and task != "compile":
        raise HardwireError(f"{task} saves nothing. Leave out output.")
    reading, settings = _split(task, keywords)
    if isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    items, skipped = _gather(task, sources)
    targets = {} if output is None else _targets(items, require_path(output))
    # A worker may have been started in another folder.
    calls = (
        delayed(_attempt)(task, name, _anchored(item), reading, settings)
        for name, item in items.items()
    )
    outcomes = []
    with progress(task, len(items), "file") as report:
        for outcome in Parallel(jobs, return_as="generator")(calls):
            outcomes.append(_saved(outcome, targets.get(outcome.source)))
            report(1)
    reason = "its extension is not one that is read from a folder. Name the file to try it."
    return outcomes + [Outcome(source=name, status="skipped", reason=reason) for name in skipped]


def _function(task: str) -> Any:
    return resolve_name(f"hardwire.api.{task}:{task}")


def _split(task: str, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords for the reader, and those for the task."""
    own, readers = (list(inspect.signature(f).parameters)[1:] for f in (_function(task), read))
    for name in keywords:
        require_choice(f"a keyword of {task}", name, own + readers * (task != "verify"))
    settings = {name: value for name, value in keywords.items() if name in own}
    return {name: keywords[name] for name in keywords if name not in own}, settings


def _gather(task: str, sources: Iterable[object]) -> tuple[dict[str, object], list[str]]:
    """Each source by its name, with folders opened; and the files in those that are passed over."""
    known = [_SAVED] if task == "verify" else list(EXTENSIONS)
    items: dict[str, object] = {}
    skipped = []
    for place, source in enumerate(sources):
        if not isinstance(source, str | os.PathLike):
            items[f"#{place}"] = source
        elif not os.path.isdir(source):  # noqa: PTH112  (Path raises if the name is long.)
            items[os.fspath(source)] = os.fspath(source)
        else:
            files = [
                path
                for path in sorted(Path(source).rglob("*"))
                if path.is_file() and not any(p[0] == "." for p in path.relative_to(source).parts)
            ]
            wanted = {str(path): str(path) for path in files if path.suffix.lower() in known}
            if not wanted:
                raise HardwireError(
                    f"{source}: no file in this folder ends in {', '.join(known)}. Name the files."
                )
            items |= wanted
            skipped += [str(path) for path in files]
    return items, [name for name in dict.fromkeys(skipped) if name not in items]


def _is_file(item: object) -> bool:
    return isinstance(item, str) and os.path.isfile(item)  # noqa: PTH113


def _anchored(item: object) -> object:
    return os.path.abspath(str(item)) if _is_file(item) else item  # noqa: PTH100


def _targets(items: Mapping[str, object], folder: Path) -> dict[str, Path]:
    """Where each network goes: the files' own tree, under ``folder``, with no two alike."""
    files = {name: Path(str(_anchored(item))) for name, item in items.items() if _is_file(item)}
    root = os.path.commonpath([path.parent for path in files.values()] or [Path()])
    places = {name: Path(Path(name).name.lstrip("#")[:100] or "machine") for name in items}
    places |= {name: path.relative_to(root) for name, path in files.items()}
    stems = Counter(str(place.with_suffix("")).casefold() for place in places.values())
    if os.path.isfile(folder):  # noqa: PTH113
        raise HardwireError(f"{folder}: cannot make this folder: it is a file. Name a folder.")
    inputs, used, targets = {path.resolve() for path in files.values()}, Counter[str](), {}
    for name, place in places.items():
        stem = str(place.with_suffix(""))
        stem = stem if stems[stem.casefold()] == 1 else str(place)
        used[stem.casefold()] += 1
        suffix = f"~{used[stem.casefold()]}" * (used[stem.casefold()] > 1)
        targets[name] = folder / f"{stem}{suffix}{_SAVED}"
        if targets[name].resolve() in inputs:
            raise HardwireError(f"{targets[name]}: this is also an input. Name another folder.")
    return targets


def _attempt(
    task: str, name: str, item: object, reading: dict[str, Any], settings: dict[str, Any]
) -> Outcome:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", HardwireWarning)
        try:
            result = _function(task)(_subject(task, item, reading), **settings)
            outcome = Outcome(source=name, status=_status(task, result, settings), result=result)
        except Exception as error:  # Even a fault of ours must not cost the other results.
            status = {Impossible: "impossible", NotCertified: "not certified"}.get(type(error))
            reason = _about(item, error) if isinstance(error, HardwireError) else repr(error)
            outcome = Outcome(source=name, status=status or "error", reason=reason)
    doubts = [_about(item, w.message) for w in caught if w.category is HardwireWarning]
    return replace(outcome, warnings=tuple(doubts))


def _about(item: object, message: object) -> str:
    return str(message).removeprefix(f"{item}: " if isinstance(item, str) else "")


def _subject(task: str, item: object, reading: dict[str, Any]) -> object:
    if isinstance(item, str):
        return load(item) if task == "verify" else Source(item, None, reading).machine()
    return read(item, **reading) if reading else item


def _status(task: str, result: Any, settings: Mapping[str, Any]) -> str:
    if task == "analyze":
        memory = settings.get("memory")
        return "analyzed" if memory is None else str(result.memories[memory].verdict)
    return str((result.certificate if task == "compile" else result).status)


def _saved(outcome: Outcome, target: Path | None) -> Outcome:
    if target is None or not isinstance(outcome.result, Network):
        return outcome
    try:
        make_folder(target.parent)
        outcome.result.save(target)
    except HardwireError as error:
        return replace(outcome, status="error", reason=str(error))
    return replace(outcome, output=str(target))
