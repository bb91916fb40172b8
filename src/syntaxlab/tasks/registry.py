"""Every built-in task, with a spec for each kind of source that it can use."""

from syntaxlab.sources.specs import stored_source
from syntaxlab.spec.abilities import OF_MODELS
from syntaxlab.spec.base import Task
from syntaxlab.spec.settings import declared
from syntaxlab.store import Record
from syntaxlab.tasks.last_token import specs as last_token
from syntaxlab.tasks.membership import specs as membership
from syntaxlab.tasks.next_token import specs as next_token
from syntaxlab.tasks.root import specs as root
from syntaxlab.tasks.transduction import specs as transduction

_FOLDERS = membership, last_token, root, next_token, transduction
TASKS = [task for specs in _FOLDERS for task in declared(vars(specs), Task)]


def stored_task(settings: Record) -> Task:
    """Rebuild the `Task` object from the settings stored with a trained model or a data set."""
    source = stored_source(settings["source"])
    named = (kind for kind in TASKS if kind.name == settings["task"])
    kind = next(kind for kind in named if kind.needs - OF_MODELS <= source.offers)
    return kind(**settings["data"], source=source)
