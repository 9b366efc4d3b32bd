namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;

    /// <summary>The groups that a hash, a snapshot or a delta is made for.</summary>
    internal sealed class Audience
    {
        /// <summary>Equal for equal sets.</summary>
        public readonly string Key;
        private readonly string[] _groups;

        public Audience(string[] groups)
        {
            _groups = (string[])groups.Clone();
            Array.Sort(_groups, StringComparer.Ordinal);
            Key = string.Join("\0", _groups);
        }

        public bool Has(string[] needs)
        {
            foreach (string group in needs)
                if (Array.IndexOf(_groups, group) < 0) return false;
            return true;
        }

        public bool Has(FieldDescription field) => !field.IsTransient && Has(field.Needs);

        /// <summary>The children that it has, with the keys that it knows them by.</summary>
        public List<(string Key, ModelNode Child)> Children(FieldStore store)
        {
            var children = new List<(string, ModelNode)>(store.Items.Count);
            foreach (ModelNode child in store.Items)
            {
                if (!Has(child._type.Needs)) continue;
                string key = store.Keys is null ? children.Count.ToString(CultureInfo.InvariantCulture) : child.Key;
                children.Add((key, child));
            }
            return children;
        }
    }

    /// <summary>A node's hash for one audience. A write drops those of its node and of all above.</summary>
    internal sealed class NodeHash
    {
        public string Audience;
        public ulong Value;
        public NodeHash Next;
    }

    /// <summary>A collection's sum for one audience, with the children whose terms may be out of date.</summary>
    internal sealed class ChildSum
    {
        public readonly Dictionary<DataObject, ulong> Terms = new Dictionary<DataObject, ulong>(new Identity());
        public readonly HashSet<DataObject> Stale = new HashSet<DataObject>(new Identity());
        public string Audience;
        public ulong Value;
        public ChildSum Next;

        /// <summary>Returns how many are stale.</summary>
        public int Touch(ModelNode child)
        {
            Stale.Add(child);
            return Stale.Count;
        }
    }

    /// <summary>Works out content hashes, going only where something changed.</summary>
    internal sealed class Hasher
    {
        public readonly Audience Audience;
        private DocumentEncoder _encoder;
        private DocumentWriter _writer;

        public Hasher(Audience audience) => Audience = audience;

        private DocumentEncoder Encoder => _encoder ??= new DocumentEncoder();

        public ulong Hash(ModelNode node)
        {
            for (NodeHash known = node._hashes; known != null; known = known.Next)
                if (known.Audience == Audience.Key) return known.Value;
            if (!Audience.Has(node._type.Needs))
                throw node.Refusal(ModelReason.Value, null, "the audience does not have its type");
            var data = new Entries();
            foreach (FieldDescription field in node._type.AllFields)
                if (Audience.Has(field)) data.Add(field.Name, Summary(node, field));
            ulong hash = Encoder.Hash(Document.Record(DocumentWriter.Envelope(node._type, data)));
            node._hashes = new NodeHash { Audience = Audience.Key, Value = hash, Next = node._hashes };
            node._shortcuts = 0;
            return hash;
        }

        /// <summary>A field as the hash sees it: its document, or one integer for its children.</summary>
        public Document Summary(ModelNode node, FieldDescription field)
        {
            if (!field.HoldsChildren) return (_writer ??= new DocumentWriter(Audience)).Field(node, field);
            FieldStore store = node.StoreOf(field);
            if (field.IsCollection) return Document.Unsigned(Sum(store));
            ModelNode child = store.Single;
            return Document.Unsigned(child is not null && Audience.Has(child._type.Needs) ? Hash(child) : 0);
        }

        private ulong Sum(FieldStore store)
        {
            if (store.Keys is null && HidesSome(store.Field.Element.Class))
            {
                // An index then depends on all the children before it.
                ulong total = 0;
                foreach ((string key, ModelNode child) in Audience.Children(store)) total += Term(child, key);
                return total;
            }
            ChildSum sum = store.Sums;
            while (sum != null && sum.Audience != Audience.Key) sum = sum.Next;
            if (sum is null)
            {
                sum = store.Sums = new ChildSum { Audience = Audience.Key, Next = store.Sums };
                foreach (ModelNode child in store.Items) sum.Touch(child);
            }
            foreach (ModelNode child in sum.Stale)
            {
                if (sum.Terms.Remove(child, out ulong old)) sum.Value -= old;
                if (child._store != store || !Audience.Has(child._type.Needs)) continue;
                sum.Value += sum.Terms[child] = Term(child, child.Key);
            }
            // Clearing a set takes as long as it once was large.
            sum.Stale.Clear();
            sum.Stale.TrimExcess();
            return sum.Value;
        }

        private ulong Term(ModelNode child, string key) => Encoder.Hash(Hash(child), key);

        private bool HidesSome(TypeDescription family)
        {
            for (int id = family.Struct.Id; id <= family.Struct.LastId; id++)
                if (!Audience.Has(family.Catalog[id].Needs)) return true;
            return false;
        }
    }
}
