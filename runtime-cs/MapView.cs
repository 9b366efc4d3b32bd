namespace Polyglot.Runtime
{
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>
    /// A map in a package, with integers or enums as keys. Entries are in key order, and nothing allocates.
    /// </summary>
    public readonly struct MapView<TKey, TValue, TLayout> : IReadOnlyCollection<KeyValuePair<TKey, TValue>>
        where TKey : unmanaged where TLayout : struct, IEntryLayout<TKey, TValue>
    {
        [MethodImpl(Raw.Inline)]
        internal MapView(ArrayView<KeyValuePair<TKey, TValue>, TLayout> entries)
        {
            Entries = entries;
        }

        /// <summary>The entries, by position.</summary>
        public ArrayView<KeyValuePair<TKey, TValue>, TLayout> Entries { get; }

        /// <inheritdoc/>
        public int Count => Entries.Count;

        /// <summary>The value for a key. Throws `KeyNotFoundException` if there is none.</summary>
        public TValue this[TKey key] => TryGetValue(key, out TValue value) ? value : throw Maps.Missing(key);

        /// <summary>Whether the map has a key.</summary>
        public bool ContainsKey(TKey key) => Find(key) != 0;

        /// <summary>The value for a key, if there is one.</summary>
        public bool TryGetValue(TKey key, out TValue value) => Maps.TryValue(Entries, Find(key), out value);

        /// <summary>For `foreach`.</summary>
        [MethodImpl(Raw.Inline)]
        public ArrayView<KeyValuePair<TKey, TValue>, TLayout>.Enumerator GetEnumerator() => Entries.GetEnumerator();

        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() =>
            GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        private nint Find(TKey key) => Maps.Search(Entries).Unique(0, IntegerProbe.Of(key, default(TLayout).Order));
    }

    /// <summary>
    /// A map in a package, with strings or names as keys. Entries are in key order, and nothing allocates.
    /// </summary>
    public readonly struct TextMapView<TKey, TValue, TLayout> : IReadOnlyCollection<KeyValuePair<TKey, TValue>>
        where TLayout : struct, IEntryLayout<TKey, TValue>
    {
        [MethodImpl(Raw.Inline)]
        internal TextMapView(ArrayView<KeyValuePair<TKey, TValue>, TLayout> entries)
        {
            Entries = entries;
        }

        /// <summary>The entries, by position.</summary>
        public ArrayView<KeyValuePair<TKey, TValue>, TLayout> Entries { get; }

        /// <inheritdoc/>
        public int Count => Entries.Count;

        /// <summary>The value for a key. Throws `KeyNotFoundException` if there is none.</summary>
        public TValue this[TextKey key] =>
            TryGetValue(key, out TValue value) ? value : throw Maps.Missing(key.ToString());

        /// <summary>Whether the map has a key.</summary>
        public bool ContainsKey(TextKey key) => Find(key) != 0;

        /// <summary>The value for a key, if there is one.</summary>
        public bool TryGetValue(TextKey key, out TValue value) => Maps.TryValue(Entries, Find(key), out value);

        /// <inheritdoc cref="TryGetValue(TextKey, out TValue)"/>
        public bool TryGetValue(string key, out TValue value) => TryGetValue((TextKey)key, out value);

        /// <inheritdoc cref="TryGetValue(TextKey, out TValue)"/>
        public bool TryGetValue(Utf8Text key, out TValue value) => TryGetValue((TextKey)key, out value);

        /// <summary>For `foreach`.</summary>
        [MethodImpl(Raw.Inline)]
        public ArrayView<KeyValuePair<TKey, TValue>, TLayout>.Enumerator GetEnumerator() => Entries.GetEnumerator();

        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() =>
            GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        private unsafe nint Find(TextKey key)
        {
            if (key.IsNull) return 0;
            fixed (
                byte* start = key.Units) return Maps.Search(Entries).Find(0,
                new TextProbe(key, start, default(TLayout).Order));
        }
    }

    /// <summary>What both kinds of map do alike.</summary>
    internal static class Maps
    {
        public static Search Search<T, TLayout>(ArrayView<T, TLayout> entries) where TLayout : struct, ILayout<T> =>
            new Search(entries.Package, entries.Start, entries.Count, default(TLayout).Size);

        public static bool TryValue<TKey, TValue, TLayout>(
            ArrayView<KeyValuePair<TKey, TValue>, TLayout> entries, nint entry, out TValue value)
            where TLayout : struct, IEntryLayout<TKey, TValue>
        {
            value = entry == 0 ? default : default(TLayout).Read(entries.Package, entry).Value;
            return entry != 0;
        }

        public static KeyNotFoundException Missing(object key) =>
            new KeyNotFoundException($"The map has no key '{key}'.");
    }
}
