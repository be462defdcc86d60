"""Start and await Stet's runs, and work for their `external` roles."""

from ._blocking import Client
from ._changes import Diff, Landing
from ._client import AsyncClient
from ._errors import Error, Retry
from ._runs import Request, Run
from ._task import Task

__all__ = ["AsyncClient", "Client", "Diff", "Error", "Landing", "Request", "Retry", "Run", "Task"]
