"""Statistics and reports for the results of Ballast experiments."""

from ballast.comparison import compare, rank
from ballast.errors import InputError, ReplayError
from ballast.replaying import Replay, replay
from ballast.result import Result
from ballast.summary import summarise

open = Result

__all__ = ["InputError", "Replay", "ReplayError", "Result", "compare", "rank", "replay", "summarise"]
