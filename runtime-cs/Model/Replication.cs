namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using Internal;

    /// <summary>Makes a snapshot of a tree, and then deltas, for any transport that keeps their order.</summary>
    public sealed class Replicator
    {
        private readonly ModelNode _node;
        private readonly Audience _audience;
        private Hasher _hasher;
        private Sent _sent;

        /// <summary>Starts from the node as it is now, for an audience that has these groups.</summary>
        public Replicator(ModelNode node, params string[] groups)
        {
            (_node, _audience) = (node, new Audience(groups));
            _hasher = new Hasher(_audience);
            _sent = Note(node, null, null);
        }

        /// <summary>All that was sent so far: what a client that joins now needs before the next delta.</summary>
        public byte[] Snapshot() => Whole(_sent, "hash", Document.Unsigned(_sent.Hash)).ToBytes();

        /// <summary>What has changed since the last delta, or null if nothing has.</summary>
        public byte[] Delta()
        {
            _hasher = new Hasher(_audience);
            if (_hasher.Hash(_node) == _sent.Hash) return null;
            var changes = new Entries();
            Sent now = Note(_node, _sent, changes);
            byte[] delta = Document.Record(new Entries
            {
                { "base", Document.Unsigned(_sent.Hash) },
                { "hash", Document.Unsigned(now.Hash) },
                { "data", Document.Record(changes) },
            }).ToBytes();
            _sent = now;
            return delta;
        }

        /// <summary>An envelope with all below it, perhaps after one more key.</summary>
        private Document Whole(Sent sent, string key = null, Document value = default)
        {
            var data = new Entries();
            foreach (FieldDescription field in sent.Node._type.AllFields)
            {
                if (!_audience.Has(field)) continue;
                if (!field.HoldsChildren) data.Add(field.Name, sent.Summaries[field.Index]);
                else
                {
                    var children = new Entries();
                    foreach (Child child in sent.Children[field.Index]) children.Add(child.Text, Whole(child.Sent));
                    data.Add(field.Name, sent.Node.StoreOf(field).Gather(children));
                }
            }
            Entries envelope = DocumentWriter.Envelope(sent.Node._type, data);
            if (key != null) envelope.Insert(0, new KeyValuePair<string, Document>(key, value));
            return Document.Record(envelope);
        }

        /// <summary>The node as it is now. If it was sent before, what differs is added to `changes`.</summary>
        private Sent Note(ModelNode node, Sent before, Entries changes)
        {
            ulong hash = _hasher.Hash(node);
            if (before?.Hash == hash) return before;
            int count = node._type.AllFields.Length;
            var now = new Sent { Node = node, Hash = hash };
            (now.Summaries, now.Children) = (new Document[count], new Child[count][]);
            foreach (FieldDescription field in node._type.AllFields)
            {
                if (!_audience.Has(field)) continue;
                Document change = now.Summaries[field.Index] = _hasher.Summary(node, field);
                Child[] children = before?.Children[field.Index];
                if (before is null || !before.Summaries[field.Index].IsSame(change))
                {
                    if (field.HoldsChildren) change = NoteChildren(node.StoreOf(field), ref children);
                    changes?.Add(field.Name, change);
                }
                now.Children[field.Index] = children;
            }
            return now;
        }

        /// <summary>Returns the field's patch, unless this is the first that is noted of it.</summary>
        private Document NoteChildren(FieldStore store, ref Child[] noted)
        {
            Child[] before = noted;
            Child[] now = noted = _audience.Children(store)
                .ConvertAll(one => new Child { Text = one.Key, Key = one.Child._key, Node = one.Child }).ToArray();
            if (before is null)
            {
                foreach (Child child in now) child.Sent = Note(child.Node, null, null);
                return default;
            }
            if (store.Keys != null) return MapPatch(store.Field.Shape.Key, before, now);
            if (store.Field.IsCollection) return ArrayPatch(before, now);
            return now.Length == 0 ? default : Patch(now[0], before.Length == 0 ? null : before[0], -1);
        }

        private Document MapPatch(Shape key, Child[] before, Child[] now)
        {
            var patch = new Entries();
            for (int old = 0, next = 0; old < before.Length || next < now.Length;)
            {
                int order = old == before.Length ? 1
                    : next == now.Length ? -1
                    : MapKeys.Compare(key, before[old].Key, now[next].Key);
                Child was = order <= 0 ? before[old++] : null, child = order >= 0 ? now[next++] : null;
                if (child is null) patch.Add(was.Text, default);
                else if (ReferenceEquals(was?.Node, child.Node) && was.Text == child.Text
                    && was.Sent.Hash == _hasher.Hash(child.Node)) child.Sent = was.Sent;
                else patch.Add(child.Text, Patch(child, was, -1));
            }
            return Document.Map(patch);
        }

        private Document ArrayPatch(Child[] before, Child[] now)
        {
            var indexes = new Dictionary<DataObject, int>(before.Length, new Identity());
            foreach (Child was in before) indexes.Add(was.Node, indexes.Count);
            var patch = new List<Document>();
            int first = 0, count = 0;
            void EndRun()
            {
                if (count > 0) patch.Add(Document.List(new() { Document.Signed(first), Document.Signed(count) }));
                count = 0;
            }
            foreach (Child child in now)
            {
                Child was = indexes.TryGetValue(child.Node, out int index) ? before[index] : null;
                bool isUnchanged = was?.Sent.Hash == _hasher.Hash(child.Node);
                if (!isUnchanged || index != first + count) EndRun();
                if (!isUnchanged) patch.Add(Patch(child, was, index));
                else
                {
                    child.Sent = was.Sent;
                    if (count++ == 0) first = index;
                }
            }
            EndRun();
            return Document.List(patch);
        }

        /// <summary>Notes a child, and gives its envelope. `from` is its old index in an array, or -1.</summary>
        private Document Patch(Child child, Child was, int from)
        {
            if (!ReferenceEquals(was?.Node, child.Node))
                return Whole(child.Sent = Note(child.Node, null, null), "new", Document.Bool(true));
            Entries envelope = new Entries(), changes = new Entries();
            child.Sent = Note(child.Node, was.Sent, changes);
            if (from >= 0) envelope.Add("from", Document.Signed(from));
            envelope.Add("data", Document.Record(changes));
            return Document.Record(envelope);
        }

        /// <summary>A node as it was last sent. It never changes, so a delta that fails notes nothing.</summary>
        private sealed class Sent
        {
            public ModelNode Node;
            public ulong Hash;
            public Document[] Summaries;
            public Child[][] Children;
        }

        private sealed class Child
        {
            public ModelNode Node;
            public object Key;
            public string Text;
            public Sent Sent;
        }
    }

    /// <summary>Keeps a tree equal to a replicator's, in any language. The tree sends its own events.</summary>
    public sealed class Replica
    {
        private readonly ModelNode _node;
        private ulong? _hash;

        /// <summary>It needs a snapshot first.</summary>
        public Replica(ModelNode node) => _node = node ?? throw new ArgumentNullException(nameof(node));

        /// <summary>Applies a snapshot, or the next delta. A refusal changes nothing.</summary>
        public void Apply(ReadOnlySpan<byte> message)
        {
            var document = Document.FromBytes(message);
            ulong hash = Number(document, "hash");
            bool isDelta = document.Find("base").HasValue;
            if (isDelta && Number(document, "base") != _hash)
                throw new ModelException(ModelReason.OutOfStep, "the delta does not follow what the replica has");
            new Loader(_node.Describe().Catalog).Load(_node, document, isDelta, () => _hash = hash);
        }

        private static ulong Number(Document message, string key) =>
            message.Entries != null && message.Find(key) is { Kind: DocumentKind.Unsigned } number
                ? number.Bits
                : throw new ModelException(ModelReason.Value, $"the message has no number for '{key}'");
    }
}
