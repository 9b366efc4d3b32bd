namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>A key that a search compares with stored ones.</summary>
    internal interface IProbe
    {
        /// <summary>Below 0 if the key comes before the one at this address, and above 0 if it comes after.</summary>
        int CompareTo(nint at);
    }

    /// <summary>A bool, an integer, an enum, flags, a `fixed` or a `type`.</summary>
    internal readonly struct IntegerProbe : IProbe
    {
        private readonly ulong _rank;
        private readonly ulong _sign;
        private readonly int _size;

        [MethodImpl(Raw.Inline)]
        public IntegerProbe(ulong bits, int size, KeyOrder order)
        {
            _sign = SignBit(size, order);
            _rank = bits ^ _sign;
            _size = size;
        }

        /// <summary>Flipping this bit makes signed numbers rise as unsigned ones do.</summary>
        [MethodImpl(Raw.Inline)]
        public static ulong SignBit(int size, KeyOrder order) => order == KeyOrder.Signed ? 1UL << 8 * size - 1 : 0;

        [MethodImpl(Raw.Inline)]
        public static unsafe IntegerProbe Of<T>(T key, KeyOrder order) where T : unmanaged =>
            new IntegerProbe(Raw.Bits((nint)(&key), sizeof(T)), sizeof(T), order);

        /// <summary>How far the key lies above the one at this address. It wraps if it lies below.</summary>
        [MethodImpl(Raw.Inline)]
        public ulong Above(nint at) => _rank - (Raw.Bits(at, _size) ^ _sign);

        [MethodImpl(Raw.Inline)]
        public int CompareTo(nint at)
        {
            ulong stored = Raw.Bits(at, _size) ^ _sign;
            return _rank < stored ? -1 : _rank > stored ? 1 : 0;
        }
    }

    internal readonly unsafe struct RealProbe : IProbe
    {
        private readonly double _key;
        private readonly int _size;

        public RealProbe(double key, int size)
        {
            _key = key;
            _size = size;
        }

        public int CompareTo(nint at) => _key.CompareTo(_size == 4 ? *(float*)at : *(double*)at);
    }

    internal readonly struct PointerProbe : IProbe
    {
        private readonly nuint _target;

        public PointerProbe(nint target)
        {
            _target = (nuint)target;
        }

        public int CompareTo(nint at) => ((ulong)_target).CompareTo((nuint)Raw.Target(at));
    }

    /// <summary>A text key whose characters the caller has pinned.</summary>
    internal readonly unsafe struct TextProbe : IProbe
    {
        private readonly void* _start;
        private readonly int _length;
        private readonly bool _isUtf16;
        private readonly bool _folds;

        public TextProbe(TextKey key, void* start, KeyOrder order)
        {
            _start = start;
            _length = key.Units.Length;
            _isUtf16 = key.IsUtf16;
            _folds = order == KeyOrder.Folded;
        }

        [MethodImpl(Raw.Inline)]
        public static ReadOnlySpan<byte> TextAt(nint at) =>
            new ReadOnlySpan<byte>((byte*)at + *(int*)at, *(int*)(at + 4));

        public int CompareTo(nint at) =>
            new TextKey(new ReadOnlySpan<byte>(_start, _length), _isUtf16).CompareTo(TextAt(at), _folds);
    }
}
