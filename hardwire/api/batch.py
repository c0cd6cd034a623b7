"""One job on many machines or networks, shared out by joblib."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hardwire.api.checkpoints import FLAGS, open_network
from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.api.source import Source
from hardwire.formats.read import read
from hardwire.formats.recognise import EXTENSIONS
from hardwire.memories import canonical
from hardwire.support.errors import (
    HardwireError,
    Impossible,
    NotCertified,
    require_choice,
    require_whole,
)
from hardwire.support.file_trees import anchored, gather, output_paths
from hardwire.support.files import PathLike, make_folder, require_path
from hardwire.support.workers import Attempt, attempt_all

_TASKS = ("compile", "analyze", "verify")
_SAVED = ".safetensors"
_REFUSALS: dict[type, str] = {Impossible: "impossible", NotCertified: "not certified"}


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
        keywords: Those of the task's function, and of ``read``. For ``verify``, those of
            ``from_torch`` that describe a checkpoint take the place of the reader's.

    Returns:
        An ``Outcome`` for each source, in order.
    """
    require_choice("task", task, _TASKS)
    if jobs not in (None, -1):
        require_whole("jobs", jobs, least=1)
    if output is not None and task != "compile":
        raise HardwireError(f"{task} saves nothing. Leave out output.")
    reading, settings = _split(task, keywords)
    if isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    items, skipped = gather(sources, [_SAVED] if task == "verify" else list(EXTENSIONS))
    targets = {} if output is None else output_paths(items, require_path(output), _SAVED)
    job = partial(_job, task, reading, settings)
    attempts = attempt_all(task, job, [anchored(item) for item in items.values()], jobs)
    outcomes = [
        _saved(_outcome(name, attempt), targets.get(name))
        for name, attempt in zip(items, attempts, strict=True)
    ]
    reason = "its extension is not one that is read from a folder. Name the file to try it."
    return outcomes + [Outcome(source=name, status="skipped", reason=reason) for name in skipped]


def _function(task: str) -> Any:
    return resolve_name(f"hardwire.api.{task}:{task}")


def _split(task: str, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords for the reader, and those for the task."""
    own, readers = (list(inspect.signature(f).parameters)[1:] for f in (_function(task), read))
    known = own + (list(FLAGS) if task == "verify" else readers)
    for name in keywords:
        require_choice(f"a keyword of {task}", name, known)
    settings = {name: value for name, value in keywords.items() if name in own}
    return {name: keywords[name] for name in keywords if name not in own}, settings


def _job(
    task: str, reading: dict[str, Any], settings: dict[str, Any], item: object
) -> tuple[str, Any]:
    """What a worker does with one source. It gives the status and the result."""
    if isinstance(item, str) and task == "verify":
        machine = settings.get("machine")
        item = open_network(item, None if machine is None else as_machine(machine), **reading)
    elif isinstance(item, str):
        item = Source(item, None, reading).machine()
    elif reading and task != "verify":
        item = read(item, **reading)
    result = _function(task)(item, **settings)
    return _status(task, result, settings), result


def _outcome(name: str, attempt: Attempt) -> Outcome:
    if attempt.error is None:
        status, result = attempt.result
    else:
        status, result = _REFUSALS.get(attempt.error, "error"), None
    return Outcome(
        source=name, status=status, result=result, reason=attempt.reason, warnings=attempt.warnings
    )


def _status(task: str, result: Any, settings: Mapping[str, Any]) -> str:
    if task == "analyze":
        memory = settings.get("memory")
        return "analyzed" if memory is None else str(result.memories[canonical(memory)].verdict)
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
