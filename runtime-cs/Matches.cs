namespace Polyglot.Runtime
{
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>What a lookup found, in the order of the index. `foreach` allocates nothing.</summary>
    public readonly struct Matches<T> : IReadOnlyList<T> where T : struct, IView<T>
    {
        private readonly Search _range;

        [MethodImpl(Raw.Inline)]
        internal Matches(Search range)
        {
            _range = range;
        }

        /// <inheritdoc/>
        public int Count => _range.Count;

        /// <inheritdoc/>
        public T this[int index]
        {
            [MethodImpl(Raw.Inline)]
            get
            {
                if ((uint)index >= (uint)_range.Count) Raw.ThrowIndex();
                return default(T).At(_range.Package, _range[index]);
            }
        }

        /// <summary>For `foreach`.</summary>
        [MethodImpl(Raw.Inline)]
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Steps through the matches.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly Matches<T> _matches;
            private int _index;

            [MethodImpl(Raw.Inline)]
            internal Enumerator(Matches<T> matches)
            {
                _matches = matches;
                _index = -1;
            }

            /// <inheritdoc/>
            public readonly T Current { [MethodImpl(Raw.Inline)] get => _matches[_index]; }

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            [MethodImpl(Raw.Inline)]
            public bool MoveNext() => (uint)++_index < (uint)_matches.Count;

            /// <inheritdoc/>
            public void Reset() => _index = -1;

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }
    }
}
