"""The axes of a sweep."""

import os
from dataclasses import dataclass
from functools import cached_property

Value = bool | int | float | str
ALGORITHM_PARAMETERS = ("algorithm", "balancer")


def value_text(value: Value) -> str:
    """As the command line takes it, with no digit lost."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Quantity:
    """A metric, a series or a swept parameter."""

    name: str
    unit: str = ""  # empty for a pure number
    help: str = ""

    @property
    def label(self) -> str:
        words = self.name.replace("_", " ")
        return f"{words} ({self.unit})" if self.unit and self.unit not in words.split() else words


@dataclass(frozen=True)
class Parameter(Quantity):
    values: tuple[Value, ...] = ()

    def short_texts(self) -> list[str]:
        """For people: six digits, and paths without the folder that they share."""
        texts = [f"{value:.6g}" if isinstance(value, float) else value_text(value) for value in self.values]
        if len(set(texts)) < len(set(self.values)):
            return [value_text(value) for value in self.values]
        folder = os.path.commonprefix(texts).rfind("/") + 1
        return [text[folder:] or '""' for text in texts]


@dataclass(frozen=True, eq=False)
class Axis:
    """One dimension. Of parameters that `together` ties, the first names it, and its values all differ."""

    parameters: tuple[Parameter, ...]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        return self.parameters[0].name

    @property
    def values(self) -> tuple[Value, ...]:
        return self.parameters[0].values

    @property
    def is_numeric(self) -> bool:
        return type(self.values[0]) in (int, float)

    @cached_property
    def labels(self) -> list[str]:
        return self.parameters[0].short_texts()

    def sweeps(self, *names: str) -> bool:
        return any(parameter.name in names for parameter in self.parameters)

    def at(self, position: int) -> dict[str, Value]:
        return {parameter.name: parameter.values[position] for parameter in self.parameters}

    def describe(self, position: int) -> str:
        return f"{self.name} = {self.labels[position]}"
