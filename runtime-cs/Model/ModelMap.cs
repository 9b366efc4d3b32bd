namespace Polyglot.Runtime
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;
    using Internal;

    /// <summary>A node's map, in key order. Each call that changes it is one write, with one event.</summary>
    public sealed class ModelMap<TKey, TValue>
        : ModelCollection, IDictionary<TKey, TValue>, IReadOnlyDictionary<TKey, TValue>
    {
        internal ModelMap(FieldStore store) : base(store)
        {
        }

        /// <summary>The keys as they are now.</summary>
        public ICollection<TKey> Keys => Store.Keys.ConvertAll(key => (TKey)key).AsReadOnly();

        /// <summary>The items as they are now.</summary>
        public ICollection<TValue> Values => Store.Items.ConvertAll(Expose).AsReadOnly();

        IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => Keys;

        IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => Values;

        /// <inheritdoc cref="IDictionary{TKey, TValue}.this"/>
        public TValue this[TKey key]
        {
            get => TryGetValue(key, out TValue value)
                ? value
                : throw new KeyNotFoundException($"{Store.Field.Name} has no key '{key}'.");
            set
            {
                int at = Find(key);
                object stored = at < 0 ? key : Store.Keys[at], item = value;
                Store.Splice(
                    at < 0 ? ~at : at, at < 0 ? 0 : 1,
                    MemoryMarshal.CreateSpan(ref stored, 1), MemoryMarshal.CreateSpan(ref item, 1));
            }
        }

        /// <inheritdoc/>
        public void Add(TKey key, TValue value) => this[key] = ContainsKey(key)
            ? throw new ArgumentException($"{Store.Field.Name} has the key '{key}' already.", nameof(key))
            : value;

        /// <summary>Replaces all entries. Children that were here already stay.</summary>
        public void Assign(IEnumerable<KeyValuePair<TKey, TValue>> entries)
        {
            var all = new List<KeyValuePair<TKey, TValue>>(entries);
            Store.Assign(
                all.ConvertAll<object>(entry => entry.Key).ToArray(),
                all.ConvertAll<object>(entry => entry.Value).ToArray());
        }

        /// <summary>Replaces all entries with a table's rows, each under the last part of its path.</summary>
        public void Fill<TView>(IEnumerable<TView> rows) where TView : struct, IView<TView> =>
            Fill(new List<TView>(rows).ConvertAll(row => row.Untyped));

        /// <inheritdoc cref="Fill{TView}"/>
        public void Fill(IEnumerable<ObjectView> rows)
        {
            Store.Owner.Guard(Store.Field);
            ObjectView[] views = new List<ObjectView>(rows).ToArray();
            object[] keys = Array.ConvertAll(views, KeyOf);
            Store.OrderKeys(keys, views);
            Store.Assign(keys, Array.ConvertAll<ObjectView, object>(views, view => view.ToObject()));
        }

        /// <inheritdoc/>
        public bool Remove(TKey key)
        {
            int at = Find(key);
            Store.Splice(Math.Max(at, 0), at < 0 ? 0 : 1, default, default);
            return at >= 0;
        }

        /// <inheritdoc cref="IDictionary{TKey, TValue}.ContainsKey"/>
        public bool ContainsKey(TKey key) => Find(key) >= 0;

        /// <inheritdoc cref="IDictionary{TKey, TValue}.TryGetValue"/>
        public bool TryGetValue(TKey key, out TValue value)
        {
            int at = Find(key);
            value = at < 0 ? default : Expose(Store.Items[at]);
            return at >= 0;
        }

        /// <inheritdoc/>
        public IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator()
        {
            for (int i = 0, version = Store.Version; Continues(i, version); i++)
                yield return new KeyValuePair<TKey, TValue>((TKey)Store.Keys[i], Expose(Store.Items[i]));
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> entry) =>
            Add(entry.Key, entry.Value);

        bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> entry) => Has(entry);

        bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> entry) =>
            Has(entry) && Remove(entry.Key);

        void ICollection<KeyValuePair<TKey, TValue>>.CopyTo(KeyValuePair<TKey, TValue>[] array, int index)
        {
            Span<KeyValuePair<TKey, TValue>> target = array.AsSpan(index, Count);
            int count = 0;
            foreach (KeyValuePair<TKey, TValue> entry in this) target[count++] = entry;
        }

        private bool Has(KeyValuePair<TKey, TValue> entry) =>
            Find(entry.Key) is int at and >= 0 && Matches(at, entry.Value);

        private int Find(TKey key) => Store.Find(key ?? throw new ArgumentNullException(nameof(key)));

        private TValue Expose(object item) => Internal.Values.Expose<TValue>(Store.Field.Element, item);

        private object KeyOf(ObjectView row)
        {
            string path = row.Path ?? "", part = path.Substring(path.LastIndexOf('/') + 1);
            return MapKeys.Parse(Store.Field.Shape.Key, part)
                ?? throw Store.Owner.Refusal(ModelReason.BadKey, Store.Field, $"'{part}' is not of the keys' type");
        }
    }
}
