namespace Polyglot.Runtime
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;
    using Internal;

    /// <summary>A node's array. Each call that changes it is one write, with one event.</summary>
    public sealed class ModelList<T> : ModelCollection, IList<T>, IReadOnlyList<T>
    {
        internal ModelList(FieldStore store) : base(store)
        {
        }

        /// <inheritdoc cref="IList{T}.this"/>
        public T this[int index]
        {
            get => Values.Expose<T>(Store.Field.Element, Store.Items[index]);
            set => Put(index, 1, value);
        }

        /// <inheritdoc/>
        public void Add(T item) => Put(Count, 0, item);

        /// <inheritdoc/>
        public void Insert(int index, T item) => Put(index, 0, item);

        /// <summary>Adds items at the end.</summary>
        public void AddRange(IEnumerable<T> items) => InsertRange(Count, items);

        /// <summary>Adds items at an index.</summary>
        public void InsertRange(int index, IEnumerable<T> items) => Splice(index, 0, Contents.Boxed(items));

        /// <summary>Replaces all items. Children that were here already stay.</summary>
        public void Assign(IEnumerable<T> items) => Store.Assign(null, Contents.Boxed(items));

        /// <inheritdoc/>
        public void RemoveAt(int index) => Splice(index, 1, default);

        /// <summary>Removes neighbouring items.</summary>
        public void RemoveRange(int index, int count) => Splice(index, count, default);

        /// <inheritdoc/>
        public bool Remove(T item)
        {
            int index = IndexOf(item);
            Splice(Math.Max(index, 0), index < 0 ? 0 : 1, default);
            return index >= 0;
        }

        /// <summary>Removes the items that match, and says how many they were.</summary>
        public int RemoveAll(Predicate<T> match)
        {
            var kept = new List<T>(this);
            int removed = kept.RemoveAll(match);
            Assign(kept);
            return removed;
        }

        /// <summary>Sorts the items; equal ones keep their order.</summary>
        public void Sort(Comparison<T> compare)
        {
            var items = new List<(T Item, int Index)>(Count);
            foreach (T item in this) items.Add((item, items.Count));
            items.Sort((a, b) => compare(a.Item, b.Item) is int order and not 0 ? order : a.Index - b.Index);
            Assign(items.ConvertAll(one => one.Item));
        }

        /// <inheritdoc cref="Sort(Comparison{T})"/>
        public void Sort(IComparer<T> comparer = null) => Sort((comparer ?? Comparer<T>.Default).Compare);

        /// <summary>Reverses the order.</summary>
        public void Reverse()
        {
            object[] items = Store.Items.ToArray();
            Array.Reverse(items);
            Store.Assign(null, items);
        }

        /// <inheritdoc/>
        public int IndexOf(T item)
        {
            for (int i = 0; i < Count; i++)
                if (Matches(i, item)) return i;
            return -1;
        }

        /// <inheritdoc/>
        public bool Contains(T item) => IndexOf(item) >= 0;

        /// <inheritdoc/>
        public void CopyTo(T[] array, int arrayIndex)
        {
            Span<T> target = array.AsSpan(arrayIndex, Count);
            for (int i = 0; i < target.Length; i++) target[i] = this[i];
        }

        /// <inheritdoc/>
        public IEnumerator<T> GetEnumerator()
        {
            for (int i = 0, version = Store.Version; Continues(i, version); i++) yield return this[i];
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        private void Put(int index, int count, object item) =>
            Splice(index, count, MemoryMarshal.CreateSpan(ref item, 1));

        private void Splice(int index, int count, Span<object> items)
        {
            if (index < 0 || count < 0 || count > Count - index) throw new ArgumentOutOfRangeException(nameof(index));
            Store.Splice(index, count, default, items);
        }
    }

    /// <summary>What a node's arrays and maps share.</summary>
    public abstract class ModelCollection
    {
        private protected readonly FieldStore Store;

        private protected ModelCollection(FieldStore store) => Store = store;

        /// <summary>How many items it has.</summary>
        public int Count => Store.Items.Count;

        /// <summary>False. A guard may still refuse a write.</summary>
        public bool IsReadOnly => false;

        /// <summary>Removes all items.</summary>
        public void Clear() => Store.Splice(0, Count, default, default);

        /// <summary>Listens to `Added` or `Removed` for the children of this one collection.</summary>
        public IDisposable Bind(string name, Action<ModelEvent> listener, bool immediate = false) =>
            name is ModelEvent.Added or ModelEvent.Removed
                ? new Binding { Name = name, Store = Store, IsImmediate = immediate }.Attach(Store.Owner, listener)
                : throw new ArgumentException("A collection sends only Added and Removed.", nameof(name));

        private protected bool Continues(int index, int version) => version == Store.Version
            ? index < Count
            : throw new InvalidOperationException("The collection was changed while it was enumerated.");

        /// <summary>Structs and containers match by content, children by identity, and all else as in C#.</summary>
        private protected bool Matches<T>(int index, T item) =>
            Store.Field.Element.IsMutable || Store.Field.HoldsChildren
                ? Values.Same(Store.Field.Element, Store.Items[index], Values.Unwrap(item))
                : EqualityComparer<T>.Default.Equals((T)Store.Items[index], item);
    }
}
