"""What each language's player does. `polyglot.conformance.<language>.player.create(job, generated)` makes one.

A script and its trace are binary documents (docs/saves.md), with header and checksum. Each script starts afresh.

A script is a list of operations, and an operation is a list: its name as text, then its arguments. Types and fields go
by their exact names in the schema, as text, and a type always exists. The trace has a list of entries for each
operation of the script. Every operation, also a nested one, adds one entry when it ends, and passes on no exception:

    ["ok", result]         the result is null unless the tables give one
    ["json", text]         it gave JSON. The harness compares the values, not the text
    ["error", reason]      a ModelError
    ["thrown", binding]    the exception of that binding's listener reached it
    ["absent"]             it names a node, binding, replicator, replica or package that there is not, or puts at or
                           removes an index or key that is not there (`insert` also takes the length, and `put` a new
                           key of a map). This is judged first, and nothing was done

Names, reasons, paths and keys in a trace are text, never symbols.

Nodes go by number, from 0, and the player keeps every numbered node alive. When a node that has no number is written
to the trace, the player first walks the whole tree that it is in, from the topmost ancestor, parents first and children
in the order of docs/model.md, and gives the next number to each node that has none. Bindings, replicators and replicas
are each numbered from 0, as they are made.

A *value* is, for a field that holds values, its document, which always fits the type: the player reads it as a
load would, but leaves `bad_key` to the write. For a child it is a node's number or null, and for a collection of
children a list or map of those. An *item* is one element of these. A *key* is an index as an integer, or a map's key as
the text that a document has for it. A *save* is bytes, or JSON as text. A *format* is "bytes" or "json". *Groups* is a
list of text.

    new type                          the node
    get node field                    the value
    set node field value              replaces a whole collection too
    insert node field index item
    put node field key item
    remove node field key
    clear node field
    where node                        [parent, root, key, collection, full_key, path]
    nodes node                        it and every node below it, parents first
    descend node path                 a node or null
    copy node                         the copy
    reset node
    assign node other
    flush node
    deferred operations               runs them inside the scope
    unlocked node operations          runs them inside the node's scope

    bind node name listener           the binding
    bind_field node field listener    the binding
    bind_collection node field name listener      the binding
    unbind binding                    doing it again does nothing

A *listener* is [immediate, times, operations, ending]. For every event it adds the entry

    ["event", binding, name, target, current, field, previous, value]

where `field` is null unless it is a field's event, and the last two are values with `event-storage`, else null. Then,
if `times` is above 0, it lowers `times` by one, runs the operations, and does the ending: "", "stop", "stop_now" or
"throw".

    package bytes                     opens it, as the package of the operations below
    attach node                       `attach_package`
    convert path                      the node that the package's object of a model type converts to
    fill node field paths             with the package's objects at these paths
    link node field                   a node, a view's path, a struct's document, null, or a list of these
    validate node                     a list of [path, field, key]

    hash node groups                  the integer
    save node format                  the save
    from_save type save               the node, for a model type
    load node save patch              `patch` is a bool
    replicator node groups            the replicator
    snapshot replicator               bytes
    delta replicator                  bytes or null
    replica node                      the replica
    apply replica bytes

Two operations are for objects of any type, and number no node:

    export type path format           the save of the package's object, which is of exactly this type
    reload type save update patch format      makes an object from `save`, asking for `type`. Unless `update` is null,
                                      loads that save into it. Gives the object's save

No hooks are registered. `polyglot.conformance.python.player` is the reference.
"""

from typing import Protocol

SCRIPTS = 12
"""How many `conform` plays on a model, unless it is told otherwise."""


class Player(Protocol):
    """It may also have a `note` for the report, such as that it runs without a sanitizer, and a method `witness` that
    gives one from the same compiled program.
    """

    language: str

    def play(self, script: bytes) -> bytes:
        """The trace. A crash, or a sanitizer's report, raises `InputError` with what the program said."""

    def close(self) -> None: ...
