namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>A range of a sorted index, or of a map's entries. For generated code only.</summary>
    /// <remarks>A lookup narrows the range field by field; each step keeps the elements from `low` to `high`.</remarks>
    public readonly unsafe struct Search
    {
        internal readonly PackageBase Package;
        internal readonly int Count;
        private readonly nint _start;

        /// <summary>The size of the elements, or 0 if they are pointers to them.</summary>
        private readonly int _stride;

        [MethodImpl(Raw.Inline)]
        internal Search(PackageBase package, nint start, int count, int stride)
        {
            Package = package;
            Count = count;
            _start = start;
            _stride = stride;
        }

        internal nint this[int index]
        {
            [MethodImpl(Raw.Inline)] get =>
                _stride != 0 ? _start + index * _stride : Raw.Follow(Package, _start + index * 4);
        }

        /// <summary>Narrows by a bool, an integer, an enum, flags, a `fixed` or a `type`.</summary>
        public Search Integer<T>(int offset, KeyOrder order, T low, T high) where T : unmanaged =>
            Between(offset, IntegerProbe.Of(low, order), IntegerProbe.Of(high, order));

        /// <summary>Narrows by an f32 or an f64.</summary>
        public Search Real(int offset, int size, double low, double high) =>
            low <= high ? Between(offset, new RealProbe(low, size), new RealProbe(high, size)) : default;

        /// <summary>Narrows by a pointer.</summary>
        public Search Pointer(int offset, ObjectView low, ObjectView high) =>
            low.Package == Package && high.Package == Package
                ? Between(offset, new PointerProbe(low.At), new PointerProbe(high.At))
                : default;

        /// <summary>Narrows by text.</summary>
        public Search Text(int offset, KeyOrder order, TextKey low, TextKey high)
        {
            fixed (byte* lowStart = low.Units, highStart = high.Units)
                return Between(offset, new TextProbe(low, lowStart, order), new TextProbe(high, highStart, order));
        }

        /// <summary>What is left.</summary>
        [MethodImpl(Raw.Inline)]
        public Matches<T> All<T>() where T : struct, IView<T> => new Matches<T>(this);

        /// <summary>The first of what is left.</summary>
        [MethodImpl(Raw.Inline)]
        public bool TryFirst<T>(out T view) where T : struct, IView<T> => Found(Count == 0 ? 0 : this[0], out view);

        /// <summary>The one object with an integer key.</summary>
        [MethodImpl(Raw.Inline)]
        public bool TryFind<TKey, T>(int offset, KeyOrder order, TKey key, out T view)
            where TKey : unmanaged where T : struct, IView<T> =>
                Found(Unique(offset, IntegerProbe.Of(key, order)), out view);

        /// <summary>
        /// The element with a key, or 0. Keys often count up from the first, so that place is tried first.
        /// </summary>
        [MethodImpl(Raw.Inline)]
        internal nint Unique(int offset, IntegerProbe key)
        {
            if (Count == 0) return 0;
            ulong guess = key.Above(this[0] + offset);
            if (guess >= (uint)Count) return Find(offset, key);
            nint at = this[(int)guess];
            bool isHit = key.Above(at + offset) == 0;
            GC.KeepAlive(Package);
            return isHit ? at : Find(offset, key);
        }

        /// <summary>An element with a key, or 0.</summary>
        internal nint Find<TProbe>(int offset, TProbe key) where TProbe : struct, IProbe
        {
            int index = Bound(offset, key, 0, 0);
            nint at = index < Count && key.CompareTo(this[index] + offset) == 0 ? this[index] : 0;
            GC.KeepAlive(Package);
            return at;
        }

        [MethodImpl(Raw.Inline)]
        private bool Found<T>(nint at, out T view) where T : struct, IView<T>
        {
            view = default(T).At(at == 0 ? null : Package, at);
            return at != 0;
        }

        private Search Between<TProbe>(int offset, TProbe low, TProbe high) where TProbe : struct, IProbe
        {
            int first = Bound(offset, low, 0, 0), end = Bound(offset, high, first, -1);
            return new Search(Package, _start + first * (_stride == 0 ? 4 : _stride), end - first, _stride);
        }

        /// <summary>The first element from `low` on with which the key compares as `most` or less.</summary>
        private int Bound<TProbe>(int offset, TProbe key, int low, int most) where TProbe : struct, IProbe
        {
            for (int high = Count; low < high;)
            {
                int middle = (int)((uint)(low + high) >> 1);
                if (key.CompareTo(this[middle] + offset) > most) low = middle + 1;
                else high = middle;
            }
            GC.KeepAlive(Package);
            return low;
        }
    }
}
