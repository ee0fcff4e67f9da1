"""Lists what a module of Keras or TensorFlow exports, with the parameters of each."""
import inspect
from operator import attrgetter
from types import SimpleNamespace

import tensorflow as tf

from observe import KERAS


def parameters_of(function):
    return [
        {"name": name, "default": None if given.default is given.empty else repr(given.default)}
        for name, given in inspect.signature(function).parameters.items()
        if name != "self" and given.kind not in (given.VAR_POSITIONAL, given.VAR_KEYWORD)
    ]


def constructor_parameters(kind):
    """With those that `**kwargs` hands on to the base classes."""
    found = {}
    for base in kind.__mro__:
        if "__init__" not in vars(base):
            continue
        for parameter in parameters_of(base.__init__):
            found.setdefault(parameter["name"], parameter)
        if not inspect.getfullargspec(inspect.unwrap(base.__init__)).varkw:
            break
    return list(found.values())


def describe(exported):
    if not inspect.isclass(exported):
        return {"name": exported.__name__, "isClass": False, "parameters": parameters_of(exported)}
    return {
        "name": exported.__name__,
        "isClass": True,
        "parameters": constructor_parameters(exported),
        "call": parameters_of(exported.call) if hasattr(exported, "call") else None,
    }


def signatures(version, module):
    exports = attrgetter(module)(SimpleNamespace(keras=KERAS[version], tf=tf))
    return {
        name: describe(exported)
        for name, exported in sorted(vars(exports).items())
        if not name.startswith("_") and (inspect.isclass(exported) or inspect.isfunction(exported))
    }
