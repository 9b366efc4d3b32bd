namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>
    /// Loads documents into nodes. New nodes are filled at once, since nothing sees them yet; writes to the others wait
    /// for `Finish`.
    /// </summary>
    internal sealed class TreeLoader
    {
        private readonly ValueReader _reader;
        private readonly bool _resets;
        private readonly List<Write> _writes = new List<Write>();
        private readonly List<ModelNode> _made = new List<ModelNode>();

        /// <summary>The new trees, which start unchanged whatever their hooks write.</summary>
        private readonly List<ModelNode> _tops = new List<ModelNode>();

        /// <summary>Those whose hooks are due, children first.</summary>
        private readonly List<ModelNode> _hooked = new List<ModelNode>();

        /// <summary>A reset is the load of an empty record, with defaults for initial values.</summary>
        public TreeLoader(ValueReader reader, bool resets) => (_reader, _resets) = (reader, resets);

        private enum Mode { New, Whole, Patch }

        private Place Place => _reader.Place;

        public void Plan(ModelNode node, Document? data, bool patch) =>
            Read(new Level(node, patch ? Mode.Patch : Mode.Whole, node.Depth(), InitialOf(node, null), true), data);

        public void Fill(ModelNode made, Document? data, int depth, bool isSaved = true)
        {
            if (depth - 1 + made.Height() > Tree.MaxDepth) throw Place.Unfit("the tree would be too deep");
            _made.Add(made);
            if (depth == 1) _tops.Add(made);
            Read(new Level(made, Mode.New, depth, null, isSaved), data);
        }

        /// <summary>Makes the changes, sends their events, and runs the hooks.</summary>
        public void Finish(Action applied)
        {
            var outbox = new Outbox();
            foreach (ModelNode made in _made) made.Settle();
            foreach (Write write in _writes) write.Node.Commit(write.Field, write.Value, outbox);
            applied?.Invoke();
            try
            {
                outbox.Send();
            }
            finally
            {
                foreach (ModelNode node in _hooked) node.RunHooks(loaded: !_resets);
            }
            foreach (ModelNode top in _tops) top.Settle();
        }

        /// <summary>A node with initial values, which is made only if the document lacks a field.</summary>
        private Lazy<ModelNode> InitialOf(ModelNode node, Level above) => new Lazy<ModelNode>(
            () => above?.Initial.Value.Descend(node.FullKey) is ModelNode twin && twin._type == node._type
                ? twin // Its parent's hooks may have had a say.
                : node._type.Catalog.CreateBlank(node._type.Struct.Id).Begin(runsHooks: !_resets),
            isThreadSafe: false);

        private void Read(Level level, Document? data)
        {
            ModelNode node = level.Node;
            Document?[] given = _reader.ByField(node._type, data);
            foreach (FieldDescription field in node._type.AllFields)
            {
                Document? document = given[field.Index];
                if (document is null && (level.Mode != Mode.Whole || (field.IsTransient && !_resets))) continue;
                Place.Enter(field.Name);
                if (field.IsStrict) ReadStrict(level, field, document);
                else
                {
                    Level source = document is null ? level.Unsaved() : level;
                    ReadField(source, field, document ?? new DocumentWriter(null).Field(level.Initial.Value, field));
                }
                Place.Leave();
            }
            if (level.IsSaved || _resets) _hooked.Add(node);
        }

        private void ReadStrict(Level level, FieldDescription field, Document? envelope)
        {
            ModelNode child = level.Node.StoreOf(field).Single;
            if (envelope is Document given && (IsNew(level, given) || TypeOf(given, field, child) != child._type))
                throw Place.Unfit("a strict child cannot be replaced");
            ReadStaying(envelope is null ? level.Unsaved() : level, child, envelope?.Find("data"));
        }

        private void ReadStaying(Level above, ModelNode child, Document? data)
        {
            Lazy<ModelNode> initial = above.Mode == Mode.Whole ? InitialOf(child, above) : null;
            Read(new Level(child, above.Mode, above.Depth + 1, initial, above.IsSaved), data);
        }

        private void ReadField(Level level, FieldDescription field, Document document)
        {
            // Its place is taken first, as a field's own events come before those of the children that stay.
            var write = new Write { Node = level.Node, Field = field };
            if (level.Mode != Mode.New) _writes.Add(write);
            if (field.HoldsChildren) write.Value = ReadChildren(level, level.Node.StoreOf(field), document);
            else
            {
                bool isPatched = level.Mode == Mode.Patch && field.Shape.Code == Code.Struct;
                object value = _reader.Read(field.Shape, document, isPatched ? level.Node.Peek(field) : null);
                write.Value = field.IsCollection ? Contents.Of(field, value) : value;
            }
            if (write.Value is Contents { Keys: { } keys })
                foreach (object key in keys)
                    if (!MapKeys.FitsPath(field.Shape.Key, key)) throw Place.Unfit($"'{key}' cannot be a key");
            if (level.Mode == Mode.New) level.Node.Commit(field, write.Value, null);
        }

        private Contents ReadChildren(Level level, FieldStore store, Document document)
        {
            if (store.Field.Shape.Code == Code.Map) return ReadMap(level, store, document);
            if (store.Field.IsCollection) return ReadArray(level, store, document);
            if (document.IsNull) return new Contents(null, Array.Empty<object>());
            return new Contents(null, new object[] { ReadChild(level, store.Field, document, store.Single) });
        }

        private Contents ReadMap(Level level, FieldStore store, Document document)
        {
            Shape shape = store.Field.Shape.Key;
            (object[] given, Document[] envelopes) = _reader.ReadKeys(shape, document);
            List<object> keys = new List<object>(), children = new List<object>();
            int kept = 0;
            void KeepUpTo(int end)
            {
                for (; level.Mode == Mode.Patch && kept < end; kept++)
                {
                    keys.Add(store.Keys[kept]);
                    children.Add(store.Items[kept]);
                }
            }
            for (int i = 0; i < given.Length; i++)
            {
                if (!MapKeys.FitsPath(shape, given[i])) throw Place.Unfit($"'{given[i]}' cannot be a key");
                int at = store.Find(given[i]);
                KeepUpTo(at < 0 ? ~at : at);
                if (at >= 0) kept = at + 1;
                if (level.Mode == Mode.Patch && envelopes[i].IsNull) continue;
                Place.Enter(MapKeys.TextOf(shape, given[i]));
                keys.Add(given[i]);
                children.Add(ReadChild(level, store.Field, envelopes[i], at < 0 ? null : (ModelNode)store.Items[at]));
                Place.Leave();
            }
            KeepUpTo(store.Items.Count);
            return new Contents(keys.ToArray(), children.ToArray());
        }

        private Contents ReadArray(Level level, FieldStore store, Document document)
        {
            List<object> old = store.Items, children = new List<object>();
            var isUsed = new bool[old.Count];
            int Within(Document number, int bound) => number.Kind == DocumentKind.Unsigned && number.Bits < (ulong)bound
                ? (int)number.Bits
                : throw Place.Unfit("it refers to a child that is not there");
            void Use(int index)
            {
                if (isUsed[index]) throw Place.Unfit("a child is used twice");
                isUsed[index] = true;
            }
            foreach (Document item in document.Items ?? throw Place.Unfit("it must be a list"))
            {
                Place.Enter(children.Count);
                if (level.Mode == Mode.Patch && item.Items is { Count: 2 } run)
                {
                    int first = Within(run[0], old.Count + 1), end = first + Within(run[1], old.Count - first + 1);
                    for (int index = first; index < end; index++) Use(index);
                    children.AddRange(old.GetRange(first, end - first));
                }
                else
                {
                    int index = children.Count;
                    if (level.Mode == Mode.Patch && !IsNew(level, item) && item.Find("from") is Document from)
                        index = Within(from, old.Count);
                    ModelNode there = index < old.Count ? (ModelNode)old[index] : null;
                    children.Add(ReadChild(level, store.Field, item, there));
                    if (children[children.Count - 1] == there) Use(index);
                }
                Place.Leave();
            }
            return new Contents(null, children.ToArray());
        }

        /// <summary>The child that was there, if it stays, or else a new one.</summary>
        private ModelNode ReadChild(Level level, FieldDescription field, Document envelope, ModelNode there)
        {
            if (IsNew(level, envelope)) there = null;
            TypeDescription type = TypeOf(envelope, field, there);
            if (type == there?._type)
            {
                ReadStaying(level, there, envelope.Find("data"));
                return there;
            }
            if (type.IsRoot) throw Place.Unfit($"{type} is a root, so it cannot be a child");
            var made = (ModelNode)type.Catalog.Create(type.Struct.Id);
            Fill(made, envelope.Find("data"), level.Depth + 1, level.IsSaved);
            return made;
        }

        private bool IsNew(Level level, Document envelope)
        {
            _reader.EntriesOf(envelope);
            return level.Mode == Mode.Patch && envelope.Find("new") is { Kind: DocumentKind.Bool, Bits: 1 };
        }

        private TypeDescription TypeOf(Document envelope, FieldDescription field, ModelNode there) =>
            envelope.Find("type") is Document name
                ? _reader.ReadType(field.Owner.Catalog, name, field.Element.Class)
                : there?._type ?? field.Element.Class;

        /// <summary>A node that is being read.</summary>
        private sealed class Level
        {
            public readonly ModelNode Node;
            public readonly Mode Mode;
            public readonly int Depth;
            public readonly Lazy<ModelNode> Initial;

            /// <summary>False where initial values stand in for what the document lacks.</summary>
            public readonly bool IsSaved;

            public Level(ModelNode node, Mode mode, int depth, Lazy<ModelNode> initial, bool isSaved) =>
                (Node, Mode, Depth, Initial, IsSaved) = (node, mode, depth, initial, isSaved);

            public Level Unsaved() => new Level(Node, Mode, Depth, Initial, false);
        }

        private sealed class Write
        {
            public ModelNode Node;
            public FieldDescription Field;
            public object Value;
        }
    }
}
