"""The errors that callers may catch."""

from ..model.errors import BusyError as BusyError
from ..model.errors import DatabaseError as DatabaseError
from ..model.errors import GuildgraphError as GuildgraphError
from ..model.errors import InputError as InputError
from ..model.errors import LimitError as LimitError
from ..model.errors import NoDataError as NoDataError
from ..model.errors import UsageError as UsageError
