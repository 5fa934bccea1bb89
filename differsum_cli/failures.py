"""Errors as messages that say what to do."""


def describe(error: Exception, extra: str) -> str:
    """`extra` is the optional part of the package that would supply a missing library."""
    if isinstance(error, ModuleNotFoundError):
        return f'this needs {error.name}; in DifferSum\'s source folder, run pip install ".[{extra}]"'
    if isinstance(error, UnicodeError):
        return f"{error}; name the right encoding with --encoding"
    return str(error) or type(error).__name__
