namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Diagnostics;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;

    /// <summary>
    /// Generated code names the member for its own version, so it compiles only with a runtime that fits.
    /// </summary>
    public static class RuntimeVersion
    {
        /// <summary>The version of the interface between generated code and this runtime.</summary>
        public const int NeedsPolyglotRuntimeVersion1 = 1;
    }

    /// <summary>Reads at addresses that opening has checked. For generated code only.</summary>
    /// <remarks>
    /// A view is an address and the package that it lies in. Each read keeps the package alive until it is done, so the
    /// collector cannot free the bytes under it, and throws for a view with no package.
    /// </remarks>
    public static unsafe class Raw
    {
        /// <summary>Marks the accessors, which come down to one load once they are inlined.</summary>
        public const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;

        /// <summary>A value that is stored as it is. An offset given apart becomes part of the load.</summary>
        [MethodImpl(Raw.Inline)]
        public static T Read<T>(PackageBase package, nint at, int offset = 0) where T : unmanaged
        {
            if (package is null) ThrowNull();
            Verify(package, at + offset, sizeof(T));
            T value = *(T*)(at + offset);
            GC.KeepAlive(package);
            return value;
        }

        /// <summary>The package of a view that must not be null.</summary>
        [MethodImpl(Raw.Inline)]
        public static PackageBase Live(PackageBase package)
        {
            if (package is null) ThrowNull();
            return package;
        }

        /// <summary>The target of a pointer that is never null.</summary>
        [MethodImpl(Raw.Inline)]
        public static nint Follow(PackageBase package, nint at) => at + 1 + Read<int>(package, at);

        /// <summary>The target of a pointer, or a null view.</summary>
        [MethodImpl(Raw.Inline)]
        public static T Pointer<T>(PackageBase package, nint at) where T : struct, IView<T>
        {
            int offset = Read<int>(package, at);
            return default(T).At(offset == 0 ? null : package, at + 1 + offset);
        }

        /// <summary>Text.</summary>
        [MethodImpl(Raw.Inline)]
        public static Utf8Text Text(PackageBase package, nint at)
        {
            if (package is null) ThrowNull();
            VerifySpan(package, at, 1);
            (int offset, int length) = (*(int*)at, *(int*)(at + 4));
            GC.KeepAlive(package);
            return new Utf8Text(package, at + offset, length);
        }

        /// <summary>A name.</summary>
        [MethodImpl(Raw.Inline)]
        public static NameView Name(PackageBase package, nint at) => new NameView(Text(package, at));

        /// <summary>An integer of any size.</summary>
        public static System.Numerics.BigInteger BigInteger(PackageBase package, nint at) =>
            new System.Numerics.BigInteger(Text(package, at).Span);

        /// <summary>A curve.</summary>
        [MethodImpl(Raw.Inline)]
        public static CurveView Curve(PackageBase package, nint at) =>
            new CurveView(Array<CurveKey, Plain<CurveKey>>(package, at));

        /// <summary>A resource, or a null view.</summary>
        public static ResourceView File(PackageBase package, nint at) =>
            Read<int>(package, at) == 0 ? default : new ResourceView(package, Follow(package, at));

        /// <summary>An array that a span refers to.</summary>
        [MethodImpl(Raw.Inline)]
        public static ArrayView<T, TLayout> Array<T, TLayout>(PackageBase package, nint at)
            where TLayout : struct, ILayout<T>
        {
            if (package is null) ThrowNull();
            VerifySpan(package, at, default(TLayout).Size);
            (int offset, int count) = (*(int*)at, *(int*)(at + 4));
            GC.KeepAlive(package);
            return new ArrayView<T, TLayout>(package, at + offset, count);
        }

        /// <summary>An array that lies within its owner.</summary>
        [MethodImpl(Raw.Inline)]
        public static ArrayView<T, TLayout> FixedArray<T, TLayout>(PackageBase package, nint at, int count)
            where TLayout : struct, ILayout<T> => new ArrayView<T, TLayout>(Live(package), at, count);

        /// <summary>An optional whose item lies in an array of at most one.</summary>
        [MethodImpl(Raw.Inline)]
        public static T? Boxed<T, TLayout>(
            PackageBase package, nint at) where T : struct where TLayout : struct, ILayout<T>
        {
            var box = Array<T, TLayout>(package, at);
            return box.Count == 0 ? default(T?) : box[0];
        }

        /// <summary>A map whose keys are integers or enums.</summary>
        [MethodImpl(Raw.Inline)]
        public static MapView<TKey, TValue, TLayout> Map<TKey, TValue, TLayout>(PackageBase package, nint at)
            where TKey : unmanaged where TLayout : struct, IEntryLayout<TKey, TValue> =>
            new MapView<TKey, TValue, TLayout>(
                Array<System.Collections.Generic.KeyValuePair<TKey, TValue>, TLayout>(package, at));

        /// <summary>A map whose keys are strings or names.</summary>
        [MethodImpl(Raw.Inline)]
        public static TextMapView<TKey, TValue, TLayout> TextMap<TKey, TValue, TLayout>(PackageBase package, nint at)
            where TLayout : struct, IEntryLayout<TKey, TValue> =>
            new TextMapView<TKey, TValue, TLayout>(
                Array<System.Collections.Generic.KeyValuePair<TKey, TValue>, TLayout>(package, at));

        /// <summary>A view without its static type.</summary>
        [MethodImpl(Raw.Inline)]
        public static ObjectView Untyped(PackageBase package, nint at, int type) => new ObjectView(package, at, type);

        /// <summary>An array of new values, for the default of a fixed array.</summary>
        public static T[] Filled<T>(int count, Func<T> create)
        {
            var items = new T[count];
            for (int i = 0; i < count; i++) items[i] = create();
            return items;
        }

        /// <summary>The target of a pointer that is known to be checked and not null.</summary>
        [MethodImpl(Raw.Inline)]
        internal static nint Target(nint pointer) => pointer + 1 + *(int*)pointer;

        /// <summary>An integer of 1, 2, 4 or 8 bytes, without its sign extended.</summary>
        [MethodImpl(Raw.Inline)]
        internal static ulong Bits(nint at, int size) =>
            size == 4 ? *(uint*)at : size == 1 ? *(byte*)at : size == 2 ? *(ushort*)at : *(ulong*)at;

        /// <summary>Bytes of a package, through a reference that the collector follows.</summary>
        [MethodImpl(Raw.Inline)]
        internal static ReadOnlySpan<byte> Bytes(PackageBase package, nint at, int length)
        {
            if (package is null) return default;
            Verify(package, at, length);
#if NET
            ref byte anchor = ref MemoryMarshal.GetArrayDataReference(package.Anchor);
            return MemoryMarshal.CreateReadOnlySpan(
                ref Unsafe.AddByteOffset(ref anchor, at - package.AnchorAddress), length);
#else
            return package.Anchor.Length == 0
                ? new ReadOnlySpan<byte>((void*)at, length)
                : new ReadOnlySpan<byte>(package.Anchor, (int)(at - package.AnchorAddress), length);
#endif
        }

        internal static void ThrowNull() =>
            throw new NullReferenceException(
                "This view is null: it comes from a null pointer, a failed search or `default`.");

        internal static void ThrowIndex() => throw new IndexOutOfRangeException();

        /// <summary>
        /// The harness defines the symbol, so that a faulty accessor throws instead of ending the process.
        /// </summary>
        [Conditional("POLYGLOT_VERIFY_READS")]
        private static void Verify(PackageBase package, nint at, long size)
        {
            long position = at - package.Image.Start;
            if (position < 0 || size < 0 || position + size > package.Image.Length)
                throw new InvalidOperationException("a read leaves the package");
        }

        [Conditional("POLYGLOT_VERIFY_READS")]
        private static void VerifySpan(PackageBase package, nint at, int size) =>
            Verify(package, at + Read<int>(package, at), (long)Read<int>(package, at + 4) * size);
    }
}
