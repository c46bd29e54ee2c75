"""Nested records as a flat table: objects give dotted columns, and lists give a row an item.

Only a list that holds one of the fields is opened, so the others do not multiply rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...model.errors import InputError, LimitError
from ...model.limits import NESTING, PAIRED_ROWS
from .header import LEFT_OUT, Fields, competes, match, path_of, plain, quoted, require
from .table import ITEM, NESTED, Batch, Table, UnrecognisedError, too_deep

Keys = tuple[str, ...]
Columns = list[tuple[Keys, pa.Array]]


@dataclass(frozen=True)
class _Leaf:
    keys: Keys
    lists: tuple[Keys, ...]
    """The lists that it lies in, outermost first."""


def flattened(
    table: Table, fields: Fields, mapping: Mapping[str, str], elsewhere: Iterable[str]
) -> Table:
    """`elsewhere` names columns that are yet to be added, whose fields need not be looked for."""
    paths = [path for path in map(path_of, mapping.values()) if len(path) > 1]
    if not table.types or not (
        paths or table.format == "JSON" or any(map(pa.types.is_nested, table.types))
    ):
        return table
    roots: list[Keys] = [(name,) for name in table.header]
    empty = [(keys, pa.nulls(0, kind)) for keys, kind in zip(roots, table.types, strict=True)]
    leaves = list(_leaves(table.name, empty, paths))
    names = _names(leaves, fields, mapping, match(list(elsewhere), fields, mapping))
    places = match(names, fields, mapping)
    try:  # Here an error can still list the paths within lists.
        require(
            table.name, [*names, *elsewhere], fields, mapping, [_dotted(x.keys) for x in leaves]
        )
    except UnrecognisedError as error:
        error.unlike |= table.format == "JSON"  # A document may only describe a folder's data.
        raise
    used = {ours: leaves[at] for ours, at in places.items()}
    opened = {keys for leaf in used.values() for keys in leaf.lists}
    needed = {keys for ours in fields.required if ours in used for keys in used[ours].lists}
    opener = _Opener(table, paths, opened, needed)
    _explain(table, fields, mapping, leaves, places, opened)

    named = {
        leaf.keys: name
        for leaf, name in zip(leaves, names, strict=True)
        if opened >= set(leaf.lists)
    }
    columns = next(opener.open(empty, Batch([], np.zeros(0, np.int64))))[0]
    closed = [keys for keys, _ in columns if keys not in named]
    if fields.attributes and closed:
        table.warnings.append(f"lists are not attributes, so {_dotted(closed[0])!r} is left out")
        named |= dict.fromkeys(closed, LEFT_OUT)

    def batches() -> Iterator[Batch]:
        first = 1
        for whole in table.batches():
            for columns, batch in opener.open(list(zip(roots, whole.columns, strict=True)), whole):
                lines = first + np.arange(len(batch.lines)) if table.unit == ITEM else batch.lines
                first += len(lines)
                yield replace(batch, columns=[values for _, values in columns], lines=lines)

    header = [named.get(keys, _dotted(keys)) for keys, _ in columns]
    return replace(table, header=header, batches=batches, types=[each.type for _, each in columns])


def _dotted(keys: Keys) -> str:
    return ".".join(filter(None, keys))


def _members(keys: Keys, values: pa.Array, paths: Sequence[Keys]) -> Columns | None:
    """The columns within a column of objects. Of a map, a list or a null, those in `paths`."""
    if pa.types.is_struct(values.type):
        pairs = zip(values.type.names, values.flatten(), strict=True)
        return [((*keys, name), member) for name, member in pairs] or _members(
            keys, pa.nulls(len(values)), paths
        )
    within = [
        path[len(keys) :]
        for path in paths
        if list(map(plain, path[: len(keys)])) == list(map(plain, keys))
    ]
    asked = dict.fromkeys(path[0] for path in within if path)
    if asked and values.type == pa.null():
        return [((*keys, key), values) for key in asked]
    if asked and pa.types.is_map(values.type) and asked.keys() - {"key", "value"}:
        lookups = ((key, pa.scalar(key).cast(values.type.key_type)) for key in asked)
        return [((*keys, key), pc.map_lookup(values, typed, "last")) for key, typed in lookups]
    if asked and all(map(str.isdecimal, asked)) and _as_list(values) is not None:
        lengths = _lengths(values)
        starts, items = np.cumsum(lengths) - lengths, values.flatten()
        at = {key: pa.array(starts + int(key[:9]), mask=lengths <= int(key[:9])) for key in asked}
        return [((*keys, key), items.take(at[key])) for key in asked]
    return None


def _as_list(values: pa.Array) -> pa.Array | None:
    """A column of lists, or one of maps as lists of `key` and `value`."""
    kind = values.type
    if pa.types.is_map(kind):
        entry = pa.struct([kind.key_field.with_name("key"), kind.item_field.with_name("value")])
        return values.view(pa.list_(entry))
    return values if pa.types.is_nested(kind) and hasattr(kind, "value_type") else None


def _leaves(
    source: str, columns: Columns, paths: Sequence[Keys], lists: tuple[Keys, ...] = ()
) -> Iterator[_Leaf]:
    for keys, values in columns:
        if len(keys) + len(lists) > NESTING:
            raise too_deep(source)
        if members := _members(keys, values, paths):
            yield from _leaves(source, members, paths, lists)
        elif (listed := _as_list(values)) is not None:
            yield from _leaves(source, [(keys, listed.flatten())], paths, (*lists, keys))
        else:
            yield _Leaf(keys, lists)


def _names(
    leaves: Sequence[_Leaf], fields: Fields, mapping: Mapping[str, str], found: Iterable[str]
) -> list[str]:
    """Each leaf's dotted path. Those in the object or list that the rows come from, such as a
    reply's `items`, lose that part of it, so that they match the fields as plain columns do."""
    names = [_dotted(leaf.keys) for leaf in leaves]
    below: defaultdict[Keys, dict[int, str]] = defaultdict(dict)
    for at, leaf in enumerate(leaves):
        for depth in range(1, len(leaf.keys)):
            below[leaf.keys[:depth]][at] = _dotted(leaf.keys[depth:])
    lists = {keys for leaf in leaves for keys in leaf.lists}
    asked = {plain(theirs) for theirs in mapping.values()}

    def shorten(prefix: Keys) -> None:
        places, taken = match(names, fields, mapping), set(map(plain, names))
        for at, name in below.pop(prefix, {}).items():
            free = plain(name) not in taken and at not in places.values()
            if free and (plain(name) in asked or not competes(name, places, fields)):
                names[at] = name

    def unmatched() -> set[str]:
        places = {*match(names, fields, mapping), *found}
        mapped = {ours for ours, theirs in mapping.items() if theirs != LEFT_OUT}
        return {*fields.missing(places), *(mapped - places)}

    while missing := unmatched():
        only_missing = dict.fromkeys(set(fields.names) - missing, LEFT_OUT)
        only_missing |= {ours: mapping[ours] for ours in mapping if ours in missing}
        scores = {
            prefix: (gain, any(keys == prefix[: len(keys)] for keys in lists), -len(prefix))
            for prefix, short in below.items()
            if (gain := len(match(list(short.values()), fields, only_missing)))
        }
        top = max(scores.values(), default=None)
        best = [prefix for prefix, score in scores.items() if score == top]
        if len(best) != 1:  # The user must say which.
            break
        shorten(best[0])
        if missing == unmatched():  # Its names were taken.
            break
    used = [leaves[at] for at in match(names, fields, mapping).values()]
    for prefix in sorted({keys for leaf in used for keys in leaf.lists}, key=len, reverse=True):
        shorten(prefix)
    return names


def _explain(
    table: Table,
    fields: Fields,
    mapping: Mapping[str, str],
    leaves: Sequence[_Leaf],
    places: Mapping[str, int],
    opened: set[Keys],
) -> None:
    innermost = sorted(
        keys for keys in opened if not any(o != keys and o[: len(keys)] == keys for o in opened)
    )
    listed = " and ".join(repr(_dotted(keys)) for keys in innermost)
    apart = {ours for ours, at in places.items() if set(leaves[at].lists) & set(innermost)}
    if len(innermost) > 1 and not {"source", "target"} <= apart:
        raise InputError(
            f"{table.name}: {listed} are separate lists, so every item of one would go with every "
            "item of the other. Name columns of one list with --map, or join them with --sql."
        )
    if len(innermost) > 1:
        table.notes.append(f"the items of {listed} are paired in every way")
    elif innermost:
        table.notes.append(f"a row for each item of {listed}")
    # An object or list that is named like a field, such as `clan` or `teams`, may well hold it.
    spare = [leaf for at, leaf in enumerate(leaves) if at not in places.values()]
    around = {keys for keys in opened if keys not in innermost}
    for keys in sorted(around | {leaf.keys[:1] for leaf in spare if len(leaf.keys) > 1}):
        name = keys[-1].removesuffix("s") if keys in around else keys[-1]
        for ours in match([name], fields, {}).keys() - {*places, *mapping}:
            within = [_dotted(leaf.keys) for leaf in spare if leaf.keys[:-1] == keys]
            says = (
                f"{_dotted(keys)!r} is not read as the {ours}. It has {quoted(within)}. Name one "
                f"with --map {ours}=PATH, do without with --map {ours}={LEFT_OUT}, or use --sql"
            )
            if ours in ("side", "time"):
                raise InputError(f"{table.name}: {says}.")
            table.warnings.append(says)


@dataclass(frozen=True)
class _Opener:
    table: Table
    paths: Sequence[Keys]
    opened: set[Keys]
    needed: set[Keys]
    """The lists that hold a required field. A record in which one is empty gives no row."""

    def open(self, columns: Columns, batch: Batch) -> Iterator[tuple[Columns, Batch]]:
        """Flat columns, with a batch that has their rows' lines."""
        columns = list(self._without_objects(columns))
        at = next((at for at, (_, each) in enumerate(columns) if _as_list(each) is not None), None)
        if at is None:
            yield columns, batch
            return
        keys = columns[at][0]
        listed: pa.Array = _as_list(columns[at][1])
        lengths = _lengths(listed)
        counts = lengths if keys in self.needed else np.maximum(lengths, 1)
        others = [values for place, (_, values) in enumerate(columns) if place != at]
        # Each item gets a copy of its record's other lists, and then a row for each of theirs.
        copied = sum(_lengths(values) for values in others if _as_list(values) is not None)
        if np.sum(counts * copied) > PAIRED_ROWS and (len(counts) > 1 or counts[0] > 1):
            yield from self._open_halves(columns, batch)
            return
        parents = np.repeat(np.arange(len(counts)), counts)
        filled = lengths[parents] > 0
        items = listed.flatten().take(pa.array(np.cumsum(filled) - 1, mask=~filled))
        columns = [
            (name, items if place == at else values.take(parents))
            for place, (name, values) in enumerate(columns)
        ]
        empty = batch.empty_lists + int(np.count_nonzero(counts == 0))
        yield from self.open(columns, replace(batch, lines=batch.lines[parents], empty_lists=empty))

    def _open_halves(self, columns: Columns, batch: Batch) -> Iterator[tuple[Columns, Batch]]:
        if not (middle := len(batch.lines) // 2):
            raise LimitError(
                f"{self.table.describe(int(batch.lines[0]))}: its lists would pair into over "
                f"{PAIRED_ROWS:,} rows, which is the limit."
            )
        for part, rest in ((slice(middle), batch), (slice(middle, None), Batch([], batch.lines))):
            half = [(keys, values[part]) for keys, values in columns]
            yield from self.open(half, replace(rest, lines=batch.lines[part]))

    def _without_objects(self, columns: Columns) -> Iterator[tuple[Keys, pa.Array]]:
        for keys, values in columns:
            if members := _members(keys, values, self.paths):
                yield from self._without_objects(members)
            elif _as_list(values) is not None and keys not in self.opened:
                yield keys, pc.if_else(values.is_valid(), NESTED + "[...]", "")
            else:
                yield keys, values


def _lengths(values: pa.Array) -> NDArray[np.int64]:
    return np.asarray(pc.list_value_length(_as_list(values)).fill_null(0), np.int64)
