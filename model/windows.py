"""Which windows a detection covers."""

from dataclasses import dataclass

from . import limits
from .errors import LimitError, NoDataError
from .time import FOREVER, UNDATED, Period, spell_duration


@dataclass(frozen=True)
class Windows:
    """`count` windows of `length` seconds, one from `start` and then one every `step`."""

    start: int
    length: int
    step: int
    count: int

    @classmethod
    def whole(cls, asked: Period, data: Period) -> "Windows":
        """One window: what was asked for, with each open side closed where the data stops."""
        start = data.start if asked.start == UNDATED else asked.start
        end = data.end if asked.end == FOREVER else asked.end
        if end <= start:
            raise NoDataError(f"The period from {asked} is empty. The data runs from {data}.")
        return cls(start, end - start, end - start, 1)

    @classmethod
    def sliding(cls, asked: Period, data: Period, length: int, step: int) -> "Windows":
        """Windows from `--from`, or else on a grid counted from 1970, so earlier data shifts none.

        The last is the last to end by `--to`, or else the first to reach the end of the data.
        """
        start = data.start - data.start % step if asked.start == UNDATED else asked.start
        if asked.end == FOREVER:
            count = 1 + max(0, -((start + length - data.end) // step))
        else:
            count = 1 + (asked.end - start - length) // step
        if count < 1:
            raise NoDataError(
                f"No window of {spell_duration(length)} fits from {Period(start, asked.end)}. "
                "Give a shorter --window, or --window all."
            )
        if count > limits.WINDOWS:
            raise LimitError(
                f"A step of {spell_duration(step)} makes {count:,} windows, and the limit is "
                f"{limits.WINDOWS:,}. Give a longer --step, or narrow --from and --to."
            )
        return cls(start, length, step, count)

    def __getitem__(self, index: int) -> Period:
        start = self.start + index * self.step
        return Period(start, start + self.length)

    @property
    def covered(self) -> Period:
        return Period(self.start, self[self.count - 1].end)

    def ended_by(self, moment: int) -> int:
        """How many of the windows end at or before this moment."""
        return min(self.count, max(0, 1 + (moment - self.start - self.length) // self.step))
