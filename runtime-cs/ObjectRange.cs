namespace Polyglot.Runtime
{
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>
    /// The objects of a type and its subtypes, in the order of the file. `foreach` allocates nothing.
    /// </summary>
    public readonly struct ObjectRange<T> : IReadOnlyList<T> where T : struct, IView<T>
    {
        private readonly PackageBase _package;
        private readonly int _firstSection;
        private readonly int _endSection;

        [MethodImpl(Raw.Inline)]
        internal ObjectRange(PackageBase package, int firstType, int lastType)
        {
            Image image = package.Image;
            _package = package;
            _firstSection = image.SectionsBefore[firstType];
            _endSection = image.SectionsBefore[lastType + 1];
            Count = image.ObjectsBefore[lastType + 1] - image.ObjectsBefore[firstType];
        }

        /// <inheritdoc/>
        public int Count { get; }

        /// <inheritdoc/>
        public T this[int index]
        {
            [MethodImpl(Raw.Inline)]
            get
            {
                if ((uint)index >= (uint)Count) Raw.ThrowIndex();
                Section[] sections = _package.Image.Sections;
                int low = _firstSection, ordinal = sections[low].Ordinal + index;
                for (int high = _endSection; high - low > 1;)
                {
                    int middle = (low + high) / 2;
                    if (sections[middle].Ordinal <= ordinal) low = middle;
                    else high = middle;
                }
                return default(T).At(_package, sections[low][ordinal - sections[low].Ordinal]);
            }
        }

        /// <summary>For `foreach`.</summary>
        [MethodImpl(Raw.Inline)]
        public Enumerator GetEnumerator() => new Enumerator(_package, _firstSection, _endSection);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Strides through one section after another.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly PackageBase _package;
            private readonly int _endSection;
            private int _nextSection;

            /// <summary>Null until the first step, so that an early `Current` is a null view.</summary>
            private PackageBase _current;
            private nint _at;
            private nint _last;
            private nint _stride;

            [MethodImpl(Raw.Inline)]
            internal Enumerator(PackageBase package, int firstSection, int endSection)
            {
                this = default;
                _package = package;
                _nextSection = firstSection;
                _endSection = endSection;
            }

            /// <inheritdoc/>
            public readonly T Current { [MethodImpl(Raw.Inline)] get => default(T).At(_current, _at); }

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            [MethodImpl(Raw.Inline)]
            public bool MoveNext()
            {
                if (_at != _last)
                {
                    _at += _stride;
                    return true;
                }
                if (_nextSection == _endSection) return false;
                Section section = _package.Image.Sections[_nextSection++];
                _current = _package;
                _at = section.Start;
                _stride = section.Stride;
                _last = _at + section.Size - _stride;
                return true;
            }

            /// <inheritdoc/>
            public readonly void Dispose() { }

            void IEnumerator.Reset() => throw new System.NotSupportedException();
        }
    }
}
