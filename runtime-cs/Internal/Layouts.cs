namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>
    /// How the elements of an array lie in a package. Implementations are empty structs, so calls cost nothing.
    /// </summary>
    public interface ILayout<T>
    {
        /// <summary>The bytes from one element to the next.</summary>
        int Size { get; }

        /// <summary>The element at an address.</summary>
        T Read(PackageBase package, nint at);
    }

    /// <summary>How the entries of a map lie in a package.</summary>
    public interface IEntryLayout<TKey, TValue> : ILayout<KeyValuePair<TKey, TValue>>
    {
        /// <summary>How the keys are ordered.</summary>
        KeyOrder Order { get; }
    }

    /// <summary>How the keys of a map or an index are ordered.</summary>
    public enum KeyOrder
    {
        /// <summary>As unsigned numbers; for text, byte by byte.</summary>
        Unsigned,
        /// <summary>As signed numbers.</summary>
        Signed,
        /// <summary>As text in which A to Z are read as a to z.</summary>
        Folded,
    }

    /// <summary>Numbers, enums and vectors.</summary>
    public readonly unsafe struct Plain<T> : ILayout<T> where T : unmanaged
    {
        /// <inheritdoc/>
        public int Size { [MethodImpl(Raw.Inline)] get => sizeof(T); }

        /// <inheritdoc/>
        [MethodImpl(Raw.Inline)]
        public T Read(PackageBase package, nint at) => Raw.Read<T>(package, at);
    }

    /// <summary>Structs that lie in the array itself.</summary>
    public readonly struct Embedded<T> : ILayout<T> where T : struct, IView<T>
    {
        /// <inheritdoc/>
        public int Size { [MethodImpl(Raw.Inline)] get => default(T).Size; }

        /// <inheritdoc/>
        [MethodImpl(Raw.Inline)]
        public T Read(PackageBase package, nint at) => default(T).At(package, at);
    }

    /// <summary>Pointers.</summary>
    public readonly struct Pointers<T> : ILayout<T> where T : struct, IView<T>
    {
        /// <inheritdoc/>
        public int Size => 4;

        /// <inheritdoc/>
        [MethodImpl(Raw.Inline)]
        public T Read(PackageBase package, nint at) => Raw.Pointer<T>(package, at);
    }

    /// <summary>Text.</summary>
    public readonly struct Texts : ILayout<Utf8Text>
    {
        /// <inheritdoc/>
        public int Size => 8;

        /// <inheritdoc/>
        [MethodImpl(Raw.Inline)]
        public Utf8Text Read(PackageBase package, nint at) => Raw.Text(package, at);
    }

    /// <summary>What generic code needs to know of a generated view.</summary>
    public interface IView<T> where T : struct
    {
        /// <summary>The struct and its subtypes.</summary>
        Family Family { get; }

        /// <summary>The size of the struct.</summary>
        int Size { get; }

        /// <summary>Where this view lies, or 0 if it is null.</summary>
        nint Address { get; }

        /// <summary>This view without its static type.</summary>
        ObjectView Untyped { get; }

        /// <summary>The view at an address.</summary>
        T At(PackageBase package, nint at);
    }

    /// <summary>A range of struct ids in one schema.</summary>
    public readonly struct Family
    {
        internal readonly ulong Fingerprint;
        internal readonly int First;
        internal readonly int Last;

        /// <summary>Both ids are included.</summary>
        [MethodImpl(Raw.Inline)]
        public Family(ulong fingerprint, int first, int last)
        {
            Fingerprint = fingerprint;
            First = first;
            Last = last;
        }

        [MethodImpl(Raw.Inline)]
        internal bool Holds(int type) => (uint)(type - First) <= (uint)(Last - First);
    }
}
