"""Checks that the objects of model types form trees."""

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Numbers
from polyglot.sources.graph import Finding, Graph, Store
from polyglot.sources.walking import Site

MAX_TREE_DEPTH = 64
"""Children within children."""


def check_parenthood(graph: Graph) -> list[Finding]:
    findings: list[Finding] = []
    parents = np.full(graph.count + 1, NULL, np.int64)
    holds: dict[int, tuple[Store, Site, int]] = {}
    for store, site in graph.sites(graph.schema):
        type_ = site.type
        if not (isinstance(type_, ir.PointerType) and type_.child and isinstance(site.column, Numbers)):
            continue
        for index, (child, row) in enumerate(zip(site.column.values.tolist(), site.owners.tolist(), strict=True)):
            if not 0 <= child < graph.count:
                continue
            struct = graph.schema.struct[graph.struct_of(child)]
            if child in holds:
                message = f"is already a child of '{graph.path_of(int(parents[child]))}', and a node has one parent"
            elif struct.root:
                message = f"cannot be a child, since {struct.name} is the root of a tree"
            elif site.is_field and not type_.nullable and struct.name != type_.target:
                message = f"is a {struct.name}, but a [strict] child must be exactly a {type_.target}"
            else:
                parents[child], holds[child] = store.first + row, (store, site, index)
                continue
            findings += graph.finding(store, site, index, f"'{graph.path_of(child)}' {message}")
    ancestors = parents
    for _ in range(MAX_TREE_DEPTH if holds else 0):
        ancestors = parents[ancestors]
    # Below the first node that is too deep there is nothing new to say.
    is_deep = ancestors != NULL
    for child in np.flatnonzero(is_deep).tolist() if holds else ():
        if parents[ancestors[child]] == NULL:
            findings += graph.finding(*holds[child], f"children lie more than {MAX_TREE_DEPTH} deep here")
    for child in _cycles(parents.tolist(), np.flatnonzero(is_deep).tolist() if holds else []):
        findings += graph.finding(*holds[child], f"'{graph.path_of(child)}' would be a child of itself")
    return findings


def _cycles(parents: list[int], starts: list[int]) -> list[int]:
    """One node of each cycle that lies above these nodes."""
    found = []
    visited_from: dict[int, int] = {}
    for start in starts:
        node = start
        while node != NULL and node not in visited_from:
            visited_from[node] = start
            node = parents[node]
        if node != NULL and visited_from[node] == start:
            found.append(node)
    return found
