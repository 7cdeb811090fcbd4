"""A failure is an exception whose text is the diagnosis, with a class for each exit status."""
from __future__ import annotations

from typing import NamedTuple, Sequence


class Finding(NamedTuple):
    kind: str
    is_error: bool
    message: str
    file: str | None
    line: int


class Error(Exception):
    status = 0

    def __init__(self, diagnosis: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(diagnosis)
        self.findings = list(findings)


class Mismatch(Error):
    status = 1


class Rejected(Error):
    status = 2


class Deadlock(Error):
    status = 3


class Fault(Error):
    status = 4


class Limit(Error):
    status = 5


class Hazard(UserWarning):
    """Something that hardware would run through, such as a race."""


def failure(status: int, diagnosis: str, findings: Sequence[Finding] = ()) -> Error:
    kind = next((each for each in Error.__subclasses__() if each.status == status), Error)
    return kind(diagnosis.rstrip(), findings)
