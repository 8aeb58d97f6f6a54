"""YAML, JSON, TOML and INI files to plain data, within the limits. Nothing is built or run."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from leaklint import limits

if TYPE_CHECKING:
    import yaml

Format = Literal["yaml", "json", "toml", "ini"]
GAP = "\0"
"""Two of these enclose the name of a part of a string that is not known."""


class RefusedError(Exception):
    """Why a settings file cannot be used."""

    def __init__(self, reason: str, line: int = 1, path: str = "") -> None:
        super().__init__(reason)
        self.line, self.path = line, path


def gap(name: str) -> str:
    return f"{GAP}{name.replace(GAP, '')}{GAP}"


def format_of(path: str) -> Format:
    return "json" if path.endswith(".json") else "toml" if path.endswith(".toml") else "yaml"


def parse(text: str, kind: Format) -> Any:
    """Dictionaries, lists, strings, numbers, booleans and None. Anything else is a gap."""
    try:
        data = _PARSERS[kind](text)
    except RecursionError:
        raise _too_deep() from None
    except (ValueError, OverflowError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise _invalid(kind, int(line[1]) if line else 1) from None
    _measure(data, lambda each: each.values() if isinstance(each, dict) else _elements(each))
    return _plain(data)


def _invalid(kind: Format, line: int) -> RefusedError:
    # The parser's own message may quote the file, which may hold passwords.
    return RefusedError(f"it is not valid {kind.upper()}", line)


def _too_deep() -> RefusedError:
    return RefusedError(f"it is nested more than {limits.SETTINGS_DEPTH} deep")


def _elements(value: object) -> Iterable[Any]:
    return value if isinstance(value, (list, tuple)) else ()


def _measure(root: Any, children: Callable[[Any], Iterable[Any]]) -> None:
    """Walk a tree as if each alias were a copy, and stop at the first limit."""
    waiting, count = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        count += 1
        if depth > limits.SETTINGS_DEPTH:
            raise _too_deep()
        if count + len(waiting) > limits.SETTINGS_VALUES:
            most = limits.SETTINGS_VALUES
            raise RefusedError(f"it holds more than {most:,} values, counting those of its aliases")
        waiting += ((child, depth + 1) for child in children(node))


def _plain(value: object) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    if isinstance(value, int) and abs(value) >= limits.LARGEST_NUMBER:
        return gap("a large number")
    return value if isinstance(value, (str, int, float, type(None))) else gap(type(value).__name__)


@cache
def _yaml_loader() -> "type[yaml.SafeLoader]":
    import yaml

    class Loader(yaml.SafeLoader):
        depth = 0

        def compose_node(self, parent: Any, index: Any) -> Any:
            # Analysis raises the recursion limit, which would let the parser go on for long.
            self.depth += 1
            if self.depth > limits.SETTINGS_DEPTH:
                raise _too_deep()
            node = super().compose_node(parent, index)
            self.depth -= 1
            return node

    def tagged(loader: Loader, tag: str, node: yaml.Node) -> object:
        return gap(f"{tag} on line {node.start_mark.line + 1}")

    Loader.add_multi_constructor("", tagged)
    return Loader


def _yaml(text: str) -> Any:
    import yaml

    def children(node: yaml.Node) -> Iterable[yaml.Node]:
        is_mapping = isinstance(node, yaml.MappingNode)
        return (
            (each for pair in node.value for each in pair) if is_mapping else _elements(node.value)
        )

    try:
        loader = _yaml_loader()(text)
        if (root := loader.get_single_node()) is None:
            return None
        _measure(root, children)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        raise _invalid("yaml", error.problem_mark.line + 1 if error.problem_mark else 1) from None
    except (yaml.YAMLError, LookupError, AttributeError):  # The last two: `!!bool maybe`.
        raise _invalid("yaml", 1) from None


def _toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _ini(text: str) -> Any:
    """Both styles of reference become `${section.key}`, whose expansion has limits."""
    import configparser

    def absolute(section: str, value: str) -> str:
        def reference(found: re.Match[str]) -> str:
            owner, _, key = (found[1] or found[2]).rpartition(":")
            return f"${{{owner or section}.{key.lower()}}}"

        return re.sub(r"%\(([^()]+)\)s|\$\{([^{}]+)\}", reference, value)

    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        lines = [line for line, _ in getattr(error, "errors", ())]
        raise _invalid("ini", getattr(error, "lineno", None) or min(lines, default=1)) from None
    if len(parser) * len(parser.defaults()) > limits.SETTINGS_VALUES:
        raise RefusedError(f"its defaults make more than {limits.SETTINGS_VALUES:,} values")
    return {
        name: {key: absolute(name, value) for key, value in section.items()}
        for name, section in parser.items()
    }


_PARSERS: dict[Format, Callable[[str], Any]]
_PARSERS = {"yaml": _yaml, "json": json.loads, "toml": _toml, "ini": _ini}
