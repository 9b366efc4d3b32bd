namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// Fills a list of a known size, on .NET without the checks of `List.Add`. For generated code only.
    /// </summary>
    public ref struct ListBuilder<T>
    {
        /// <summary>The list. It is whole once every item is added.</summary>
        public readonly List<T> List;
#if NET
        private readonly System.Span<T> _items;
        private int _count;
#endif

        /// <summary>Makes room for exactly this many items.</summary>
        [MethodImpl(Raw.Inline)]
        public ListBuilder(int count)
        {
            this = default;
            List = new List<T>(count);
#if NET
            if (count == 0) return;
            System.Runtime.InteropServices.CollectionsMarshal.SetCount(List, count);
            _items = System.Runtime.InteropServices.CollectionsMarshal.AsSpan(List);
#endif
        }

        /// <summary>Adds the next item.</summary>
        [MethodImpl(Raw.Inline)]
#if NET
        public void Add(T item) => _items[_count++] = item;
#else
        public void Add(T item) => List.Add(item);
#endif
    }
}
