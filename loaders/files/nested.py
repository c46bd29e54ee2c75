"""Nested records as a flat table: objects give dotted columns, and lists give a row an item.

Only a list that holds one of the fields is opened, so the others do not multiply rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError, LimitError
from ...model.limits import NESTING, PAIRED_ROWS
from ..arrays import Ints
from .header import LEFT_OUT, Fields, competes, match, path_of, plain, quoted, require
from .table import ITEM, Batch, Table, UnrecognisedError, too_deep

Keys = tuple[str, ...]


class _Leaf(NamedTuple):
    """A column of plain values."""

    keys: Keys
    values: pa.Array
    lists: tuple[Keys, ...] = ()
    """The lists that it lies in, outermost first."""
    lengths: tuple[Ints, ...] = ()
    """Of each of those lists, in each record or item around it."""


def flattened(
    table: Table, fields: Fields, mapping: Mapping[str, str], elsewhere: Iterable[str]
) -> Table:
    """`elsewhere` names columns that are yet to be added, whose fields need not be looked for."""
    paths = [path for path in map(path_of, mapping.values()) if len(path) > 1]
    nested = paths or table.format == "JSON" or any(map(pa.types.is_nested, table.types or ()))
    if not (table.types and nested):
        return table

    def leaves_of(columns: Iterable[pa.Array]) -> list[_Leaf]:
        roots = (_Leaf((name,), each) for name, each in zip(table.header, columns, strict=True))
        return [leaf for root in roots for leaf in _leaves(table.name, root, paths)]

    leaves = leaves_of(pa.nulls(0, kind) for kind in table.types)
    names = _names(leaves, fields, mapping, match(list(elsewhere), fields, mapping))
    places = match(names, fields, mapping)
    whole = [_dotted(leaf.keys) for leaf in leaves]
    try:
        require(table.name, [*names, *elsewhere], fields, mapping, shown=whole)
    except UnrecognisedError as error:
        error.unlike |= table.format == "JSON"  # A document may only describe a folder's data.
        raise
    opened = {keys for at in places.values() for keys in leaves[at].lists}
    needed = {keys for x in fields.required if x in places for keys in leaves[places[x]].lists}
    innermost = {x for x in opened if not any(x == other[: len(x)] != other for other in opened)}
    apart = {ours for ours, at in places.items() if innermost & set(leaves[at].lists)}
    listed = " and ".join(sorted(repr(_dotted(keys)) for keys in innermost))
    if len(innermost) > 1 and not {"source", "target"} <= apart:
        raise InputError(
            f"{table.name}: {listed} are separate lists, so every item of one would go with every "
            "item of the other. Name columns of one list with --map, or join them with --sql."
        )
    if innermost:
        paired = ", paired in every way" if len(innermost) > 1 else ""
        table.notes.append(f"a row for each item of {listed}{paired}")
    spare = {at: leaf for at, leaf in enumerate(leaves) if at not in places.values()}
    filled = dict.fromkeys([*places, *mapping], LEFT_OUT)
    _check_unused(table, [x.keys for x in spare.values()], opened - innermost, fields, filled)
    for at, leaf in spare.items() if fields.attributes else ():
        if closed := [_dotted(keys) for keys in leaf.lists if keys not in opened]:
            names[at] = LEFT_OUT
            table.warnings.append(f"lists are not attributes, so {closed[0]!r} is left out")

    def flat(batch: Batch) -> Iterator[Batch]:
        if found := _unnest(batch, leaves_of(batch.columns), opened, needed):
            yield found
        elif middle := len(batch.lines) // 2:
            yield from flat(batch[:middle])
            yield from flat(batch[middle:])
        else:
            raise LimitError(
                f"{table.describe(int(batch.lines[0]))}: its lists would pair into over "
                f"{PAIRED_ROWS:,} rows, which is the limit."
            )

    def batches() -> Iterator[Batch]:
        for batch in chain.from_iterable(map(flat, table.batches())):
            items = np.arange(len(batch.lines)) + 1
            yield replace(batch, lines=items) if table.unit == ITEM else batch

    return replace(table, header=names, batches=batches, types=[x.values.type for x in leaves])


def _unnest(batch: Batch, leaves: list[_Leaf], lists: set[Keys], needed: set[Keys]) -> Batch | None:
    """A row for each item of the lists, and none where a `needed` one is empty. The leaves in other
    lists are null. None if pairing the lists gives too many rows."""
    # For the records, and for each list, each row's place among its items, or -1.
    places: dict[tuple[Keys, ...], Ints] = {(): np.arange(len(batch.lines))}
    lengths = {x.lists[: at + 1]: own for x in leaves for at, own in enumerate(x.lengths)}
    empty, unpaired = 0, len(batch.lines) + sum(own.sum() for own in lengths.values())
    for within, own in lengths.items():
        if lists.issuperset(within):
            around = places[within[:-1]]
            sizes, ends = np.append(own, 0)[around], np.append(np.cumsum(own), 0)[around]
            counts = sizes if within[-1] in needed else np.maximum(sizes, 1)
            if counts.sum() > max(PAIRED_ROWS, unpaired):
                return None
            rows = np.repeat(np.arange(len(counts)), counts)
            items = (ends - np.cumsum(counts))[rows] + np.arange(len(rows))
            places = {key: each[rows] for key, each in places.items()}
            places[within] = np.where(sizes[rows] > 0, items, -1)
            empty += int(np.count_nonzero(counts == 0))
    taken = {key: pa.array(each, mask=each < 0) for key, each in places.items()}
    nowhere = pa.nulls(len(places[()]), pa.int64())
    columns = [leaf.values.take(taken.get(leaf.lists, nowhere)) for leaf in leaves]
    return Batch(columns, batch.lines[places[()]], batch.broken, empty)


def _dotted(keys: Keys) -> str:
    return ".".join(filter(None, keys))


def _leaves(source: str, column: _Leaf, paths: Sequence[Keys]) -> Iterator[_Leaf]:
    keys, values, lists, lengths = column
    if len(keys) + len(lists) > NESTING:
        raise too_deep(source)
    if not (kind := values.type).num_fields and not pa.types.is_null(kind):
        yield column
    elif members := _members(keys, values, paths):
        for key, member in members:
            yield from _leaves(source, _Leaf((*keys, key), member, lists, lengths), paths)
    elif pa.types.is_map(kind):
        entry = pa.struct([kind.key_field.with_name("key"), kind.item_field.with_name("value")])
        yield from _leaves(source, column._replace(values=values.view(pa.list_(entry))), paths)
    elif _is_list(values):
        items = _Leaf(keys, values.flatten(), (*lists, keys), (*lengths, _lengths(values)))
        yield from _leaves(source, items, paths)
    else:
        yield column


def _members(keys: Keys, values: pa.Array, paths: Sequence[Keys]) -> list[tuple[str, pa.Array]]:
    """The columns within a column of objects. Of a map, a list or a null, those in `paths`."""
    if pa.types.is_struct(kind := values.type):
        return list(zip(kind.names, values.flatten(), strict=True))
    own = list(map(plain, keys))
    within = (path[len(own) :] for path in paths if list(map(plain, path[: len(own)])) == own)
    asked = dict.fromkeys(path[0] for path in within if path)
    if kind == pa.null():
        return [(key, values) for key in asked]
    if pa.types.is_map(kind) and asked.keys() - {"key", "value"}:
        return [(x, pc.map_lookup(values, pa.scalar(x).cast(kind.key_type), "last")) for x in asked]
    if asked and all(map(str.isdecimal, asked)) and _is_list(values):
        lengths = _lengths(values)
        starts, items = np.cumsum(lengths) - lengths, values.flatten()
        at = {key: pa.array(starts + int(key[:9]), mask=lengths <= int(key[:9])) for key in asked}
        return [(key, items.take(at[key])) for key in asked]
    return []


def _is_list(values: pa.Array) -> bool:
    return bool(pa.types.is_nested(values.type)) and hasattr(values.type, "value_type")


def _lengths(values: pa.Array) -> Ints:
    return np.asarray(pc.list_value_length(values).fill_null(0), np.int64)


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


def _check_unused(
    table: Table, spare: list[Keys], lists: set[Keys], fields: Fields, filled: Mapping[str, str]
) -> None:
    """An object or list that is named like a field, such as `clan` or `teams`, may well hold it."""
    for keys in sorted(lists | {keys[:1] for keys in spare if len(keys) > 1}):
        name = keys[-1].removesuffix("s") if keys in lists else keys[-1]
        for ours in match([name], fields, filled):
            within = [_dotted(each) for each in spare if each[:-1] == keys]
            says = (
                f"{_dotted(keys)!r} is not read as the {ours}. It has {quoted(within)}. Name one "
                f"with --map {ours}=PATH, do without with --map {ours}={LEFT_OUT}, or use --sql"
            )
            if ours in ("side", "time"):
                raise InputError(f"{table.name}: {says}.")
            table.warnings.append(says)
