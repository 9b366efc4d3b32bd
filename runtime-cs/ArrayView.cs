namespace Polyglot.Runtime
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;
    using Internal;

    /// <summary>An array in a package. `foreach` allocates nothing.</summary>
    /// <typeparam name="T">The type of an element.</typeparam>
    /// <typeparam name="TLayout">How the elements are stored. Write `var`, or take an `IReadOnlyList`.</typeparam>
    public readonly struct ArrayView<T, TLayout> : IReadOnlyList<T> where TLayout : struct, ILayout<T>
    {
        internal readonly PackageBase Package;
        internal readonly nint Start;
        private readonly int _count;

        [MethodImpl(Raw.Inline)]
        internal ArrayView(PackageBase package, nint start, int count)
        {
            Package = package;
            Start = start;
            _count = count;
        }

        /// <inheritdoc/>
        public int Count => _count;

        /// <inheritdoc/>
        public T this[int index]
        {
            [MethodImpl(Raw.Inline)]
            get
            {
                if ((uint)index >= (uint)_count) Raw.ThrowIndex();
                return default(TLayout).Read(Package, Start + (nint)(uint)index * default(TLayout).Size);
            }
        }

        /// <summary>A new array of the elements.</summary>
        public T[] ToArray()
        {
            var items = new T[_count];
            for (int i = 0; i < items.Length; i++) items[i] = this[i];
            return items;
        }

        /// <summary>For `foreach`.</summary>
        [MethodImpl(Raw.Inline)]
        public Enumerator GetEnumerator() => new Enumerator(Package, Start, _count);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Steps through the elements.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly PackageBase _package;
            private readonly nint _last;
            private nint _at;

            /// <summary>Null until the first step, so that an early `Current` reads nothing.</summary>
            private PackageBase _current;

            [MethodImpl(Raw.Inline)]
            internal Enumerator(PackageBase package, nint start, int count)
            {
                _package = package;
                _current = null;
                _at = start - default(TLayout).Size;
                _last = _at + (nint)(uint)count * default(TLayout).Size;
            }

            /// <inheritdoc/>
            public readonly T Current { [MethodImpl(Raw.Inline)] get => default(TLayout).Read(_current, _at); }

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            [MethodImpl(Raw.Inline)]
            public bool MoveNext()
            {
                if (_at == _last) return false;
                _at += default(TLayout).Size;
                _current = _package;
                return true;
            }

            void IEnumerator.Reset() => throw new NotSupportedException();

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }
    }

    /// <summary>What only arrays of numbers, enums and vectors can do.</summary>
    public static class PlainArrays
    {
        /// <summary>The elements where they lie.</summary>
        [MethodImpl(Raw.Inline)]
        public static unsafe ReadOnlySpan<T> AsSpan<T>(this ArrayView<T, Plain<T>> array) where T : unmanaged =>
            MemoryMarshal.Cast<byte, T>(Raw.Bytes(array.Package, array.Start, array.Count * sizeof(T)));
    }
}
