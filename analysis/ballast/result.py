"""A result file, as labelled arrays or a tidy table."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeAlias

import h5py
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from ballast.axes import ALGORITHM_PARAMETERS, Axis, Parameter, Quantity, Value, value_text
from ballast.errors import InputError, suggest

FORMAT_VERSION = 1

Floats: TypeAlias = NDArray[np.float64]
Index = tuple[int | slice, ...]
Selection = Mapping[str, Value | slice]
Names = str | Iterable[str] | None


class Result:
    """An open result file, which a job may still be writing. Each call reads what is stored by then.

    Unfinished cells read as NaN, as do metrics that do not apply to a run. Where a method takes `at`,
    that maps swept parameters to one value each, and "repetition" to a number or a slice.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with ExitStack() as opened:
            try:
                # Given a Python file, HDF5 takes no lock that could stop the job or another reader.
                self._file = opened.enter_context(h5py.File(opened.enter_context(self.path.open("rb", 0))))
                self._read_header()
            except (OSError, KeyError, UnicodeError, RuntimeError, tomllib.TOMLDecodeError) as error:
                raise InputError(f"{path}: {_why_unreadable(error)}") from None
            self._opened = opened.pop_all()

    def _read_header(self) -> None:
        self.attributes: dict[str, Any] = dict(self._file.attrs)
        if (version := self.attributes["format_version"]) != FORMAT_VERSION:
            raise InputError(
                f"{self.path}: has format version {version}; this Ballast reads {FORMAT_VERSION}"
            )
        self.experiment: dict[str, Any] = tomllib.loads(self.attributes["experiment"])
        self.study: str = self.attributes["study"]
        self.parameters: dict[str, Value] = self.experiment.get("parameters", {})
        self.metrics = {name: self._about(name) for name in self.attributes["metrics"].split()}
        self.stored_series = {
            name: self._about(f"series/{name}") for name in self.attributes["series"].split()
        }
        self.axes = self._read_axes()
        self.shape: tuple[int, ...] = self._file["done"].shape
        self.repetitions = self.shape[-1]
        if self.shape[:-1] != tuple(map(len, self.axes)):
            raise InputError(f"{self.path}: its arrays do not have the shape of its experiment")

    def _about(self, path: str) -> Quantity:
        attributes = self._file[path].attrs
        unit = attributes.get("units", "1")
        return Quantity(path.rpartition("/")[2], "" if unit == "1" else unit, attributes.get("long_name", ""))

    def _read_axes(self) -> list[Axis]:
        sweep = self.experiment.get("sweep", {})
        tie_of = {name: tuple(tie) for tie in self.experiment.get("together", []) for name in tie}
        return [
            Axis(tuple(Parameter(**vars(self._about(name)), values=tuple(sweep[name])) for name in names))
            for names in dict.fromkeys(tie_of.get(name, (name,)) for name in sweep)
        ]

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        sizes = [f"{axis.name}: {len(axis)}" for axis in self.axes] + [f"repetition: {self.repetitions}"]
        return f"<Result {self.path}, study {self.study} ({', '.join(sizes)})>"

    def axis_of(self, *names: str) -> Axis | None:
        """The first axis that sweeps any of these parameters."""
        return next((axis for axis in self.axes if axis.sweeps(*names)), None)

    def axis(self, name: str | None = None) -> Axis:
        """The axis of a swept parameter; by default, that of the algorithms."""
        axis = self.axis_of(name) if name else self.axis_of(*ALGORITHM_PARAMETERS)
        if axis is None:
            swept = self.experiment.get("sweep", {})
            raise InputError(f'{self.path}: has no axis "{name or "algorithm"}"{suggest(name, swept)}')
        return axis

    def metric_names(self, metrics: Names = None) -> list[str]:
        names = [metrics] if isinstance(metrics, str) else list(self.metrics if metrics is None else metrics)
        for name in names:
            if name not in self.metrics:
                raise InputError(f'{self.path}: has no metric "{name}"{suggest(name, self.metrics)}')
        return names

    def positions(self, at: Mapping[str, Value]) -> dict[Axis, int]:
        """Where these values lie on their axes."""
        found: dict[Axis, list[int]] = {}
        for name, value in at.items():
            axis = self.axis(name)
            values = next(parameter.values for parameter in axis.parameters if parameter.name == name)
            found[axis] = [i for i in found.get(axis, range(len(axis))) if _matches(values[i], value)]
            if not found[axis]:
                choices = suggest(value, dict.fromkeys(map(value_text, values)))
                raise InputError(f"{self.path}: has no point with {name}={value}{choices}")
        for axis, matches in found.items():
            if len(matches) > 1:
                tied = ", ".join(parameter.name for parameter in axis.parameters)
                raise InputError(f"{self.path}: {len(matches)} points match; name a value of each of {tied}")
        return {axis: matches[0] for axis, matches in found.items()}

    def done(self, index: Index) -> NDArray[np.bool_]:
        return np.asarray(self._file["done"][index], dtype=bool)

    def read(self, name: str, index: Index, done: NDArray[np.bool_] | None = None) -> Floats:
        """A block of a metric or a series, by position. A job marks a cell last, so marks are read first."""
        done = self.done(index) if done is None else done
        values = np.asarray(self._file[name if name in self.metrics else f"series/{name}"][index])
        if not done.all():
            values[~done] = np.nan
        return values

    def series_index(self, name: str) -> str:
        """What the positions of a series count: "node", "sample"."""
        return str(self._file["series"][name].attrs["index"])

    def dataset(self, metrics: Names = None, at: Selection | None = None) -> xr.Dataset:
        """The metrics and `done`, in memory, over the axes that `at` leaves open."""
        return self._labelled([self.metrics[name] for name in self.metric_names(metrics)], at or {})

    def series(self, at: Selection | None = None) -> xr.Dataset:
        """The arrays that each run stores, such as one value for each node."""
        return self._labelled(self.stored_series.values(), at or {})

    def table(self, metrics: Names = None, at: Selection | None = None) -> pd.DataFrame:
        """One row for each finished run, with a column for each swept parameter and each metric."""
        data = self.dataset(metrics, at)
        if "repetition" not in data.dims:
            data = data.expand_dims("repetition")
        frame = data.to_dataframe(dim_order=data["done"].dims).reset_index()
        columns = [*self.experiment.get("sweep", {}), "repetition", *self.metric_names(metrics)]
        return frame.loc[frame["done"], columns].reset_index(drop=True)

    def _labelled(self, quantities: Iterable[Quantity], at: Selection) -> xr.Dataset:
        at = dict(at)
        repetitions = at.pop("repetition", slice(None))
        if not isinstance(repetitions, slice) and not 0 <= int(repetitions) < self.repetitions:
            raise InputError(f"{self.path}: has no repetition {repetitions}")
        held = self.positions({name: value for name, value in at.items() if not isinstance(value, slice)})
        if len(held) < len({self.axis(name) for name in at}):
            raise InputError(f"{self.path}: only repetition takes a slice; give one value of an axis")
        chosen = repetitions if isinstance(repetitions, slice) else int(repetitions)
        index: Index = (*(held.get(axis, slice(None)) for axis in self.axes), chosen)
        names = [axis.name for axis in self.axes] + ["repetition"]
        dims = [name for name, part in zip(names, index, strict=True) if isinstance(part, slice)]
        coordinates: dict[str, Any] = {"repetition": self._file["repetition"][chosen]}
        for axis, part in zip(self.axes, index, strict=False):
            for parameter in axis.parameters:
                own_dims = [] if axis in held else [axis.name]
                coordinates[parameter.name] = (own_dims, np.array(parameter.values)[part], _cf(parameter))
        done = self.done(index)
        variables: dict[str, Any] = {}
        for about in quantities:
            inner = [] if about.name in self.metrics else [self.series_index(about.name)]
            variables[about.name] = (dims + inner, self.read(about.name, index, done), _cf(about))
        return xr.Dataset(variables | {"done": (dims, done)}, coordinates, dict(self.attributes))


def _cf(about: Quantity) -> dict[str, str]:
    return {"units": about.unit or "1", "long_name": about.help}


def _matches(stored: Value, wanted: Value) -> bool:
    """Text from a command line matches the number or the flag that it spells."""
    if isinstance(wanted, str) and type(stored) in (int, float):
        try:
            return float(wanted) == stored
        except ValueError:
            return False
    return wanted in (stored, value_text(stored))


def _why_unreadable(error: Exception) -> str:
    if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError | NotADirectoryError):
        return f"cannot read: {error.strerror}"
    if isinstance(error, KeyError):
        return "is an HDF5 file, but not a whole Ballast result"
    if "signature not found" in str(error):
        return "is not an HDF5 file; give the result that `ballast run` wrote"
    return f"is damaged: {error}"
